package edit

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
)

// pipelineAttrs describes the CI job that tfspan is running in, by
// OpenTelemetry's conventions. It is empty outside GitHub Actions and GitLab.
func pipelineAttrs() map[string]string {
	env := os.Getenv
	attrs := map[string]string{}
	switch {
	case env("GITHUB_ACTIONS") == "true" || env("GITHUB_RUN_ID") != "":
		repository := joinURL(env("GITHUB_SERVER_URL"), env("GITHUB_REPOSITORY"))
		head := pullRequestHead(env("GITHUB_EVENT_PATH"))
		attrs = map[string]string{
			"cicd.pipeline.name":         env("GITHUB_WORKFLOW"),
			"cicd.pipeline.run.id":       env("GITHUB_RUN_ID"),
			"cicd.pipeline.run.url.full": joinURL(repository, "actions/runs", env("GITHUB_RUN_ID")),
			"cicd.pipeline.task.name":    env("GITHUB_JOB"),
			"vcs.repository.url.full":    repository,
			"vcs.ref.head.name":          cmp.Or(env("GITHUB_HEAD_REF"), head.Ref, env("GITHUB_REF_NAME")),
			"vcs.ref.head.revision":      cmp.Or(head.SHA, env("GITHUB_SHA")),
			"vcs.ref.base.name":          env("GITHUB_BASE_REF"),
		}
		if rest, ok := strings.CutPrefix(env("GITHUB_REF"), "refs/pull/"); ok { // refs/pull/42/merge
			attrs["vcs.change.id"], _, _ = strings.Cut(rest, "/")
		}
	case env("GITLAB_CI") == "true":
		attrs = map[string]string{
			"cicd.pipeline.name":              cmp.Or(env("CI_PIPELINE_NAME"), env("CI_PROJECT_PATH")),
			"cicd.pipeline.run.id":            env("CI_PIPELINE_ID"),
			"cicd.pipeline.run.url.full":      env("CI_PIPELINE_URL"),
			"cicd.pipeline.task.name":         env("CI_JOB_NAME"),
			"cicd.pipeline.task.run.id":       env("CI_JOB_ID"),
			"cicd.pipeline.task.run.url.full": env("CI_JOB_URL"),
			"vcs.repository.url.full":         env("CI_PROJECT_URL"), // CI_REPOSITORY_URL holds the job's token
			"vcs.ref.head.name":               env("CI_COMMIT_REF_NAME"),
			"vcs.ref.head.revision":           cmp.Or(env("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), env("CI_COMMIT_SHA")), // the second may be a merge
			"vcs.ref.base.name":               env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
			"vcs.change.id":                   env("CI_MERGE_REQUEST_IID"),
		}
	}
	maps.DeleteFunc(attrs, func(_, value string) bool { return value == "" })
	return attrs
}

type gitHead struct{ Ref, SHA string }

// pullRequestHead returns what was pushed to the pull request of a GitHub event,
// if it has one. GITHUB_SHA is then a merge commit or the base, and no variable
// holds the head.
func pullRequestHead(eventPath string) gitHead {
	var event struct {
		PullRequest struct{ Head gitHead } `json:"pull_request"`
	}
	content, _ := os.ReadFile(eventPath) // without it, the variables are all there is
	_ = json.Unmarshal(content, &event)
	return event.PullRequest.Head
}

// joinURL returns "" unless every part is known.
func joinURL(parts ...string) string {
	if slices.Contains(parts, "") {
		return ""
	}
	return strings.Join(parts, "/")
}
