package convert_test

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/convert"
)

// ordinary are words that no shape gives away.
var ordinary = []string{"marmalade", "Walrus", "orchids", "THIMBLE", "lantern7", "payroll", "Juniper", "biscuits"}

var (
	planted = regexp.MustCompile(`(?i)` + strings.Join(ordinary, "|"))
	anyWord = regexp.MustCompile(`[A-Za-z][A-Za-z0-9]*`)
)

// vendorsOwn matches the names that scrubbing keeps whatever they are, as
// docs/secrets.md says, because a vendor chose them and not the user.
var vendorsOwn = regexp.MustCompile(strings.Join([]string{
	`terraform-provi(?:der|sioner)-[a-z0-9-]+`, `\bprovi(?:der|sioner)\.[a-z0-9-]+`, `\bmeta\.[a-z0-9-]+`, `internal-plugin[", ]+[a-z]+[", ]+[a-z0-9]+`, // plugins
	`(?:terraform\.io|opentofu\.org|/v1/providers)/[\w.-]+/[\w-]+`, `[\w.-]+/[\w-]+/[a-z0-9-]+(?:/\d|\\*"| v|$| tf_| time)`, `Provider \\?"[a-z0-9-]+`, // their sources
	`\b[a-z][a-z0-9-]*(?:_[a-z0-9]+)+`,                                                                     // resource types
	`\b(?:terraform|tofu|statemgr|dag)\.[A-Za-z]+`,                                                         // Terraform's Go types
	`rpc\.method(?:=|":")[\w/.-]+`, `operation error [\w ]+: \w+`, `arn:aws:[a-z0-9-]+:`, `Microsoft\.\w+`, // operations and services
	`\b[a-z]{2,4}(?:-[a-z]+){1,3}-\d`, `//[a-z0-9-]+\.(?:googleapis|[a-z0-9-]+\.(?:amazonaws|oraclecloud|oci))`, // regions and endpoints
	`releases\.hashicorp\.com/[^\s"]+`,
}, "|"))

// survivor returns a line of a scrubbed log that has a planted word, or "".
func survivor(scrubbed string) string {
	for line := range strings.SplitSeq(scrubbed, "\n") {
		lower := strings.ToLower(line)
		if slices.ContainsFunc(ordinary, func(word string) bool { return strings.Contains(lower, strings.ToLower(word)) }) &&
			planted.MatchString(vendorsOwn.ReplaceAllString(line, "")) {
			return line
		}
	}
	return ""
}

// Any word of a log may be the user's, so words are replaced at random in every
// dialect and every kind of run.
func TestNoPlantedWordSurvivesScrubbing(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 3))
	// Each has an ending of its own, since a word of a resource type is kept in paths too.
	plant := func(string) string {
		letter := func() string { return string(rune('a' + random.IntN(26))) }
		return ordinary[random.IntN(len(ordinary))] + letter() + letter() + letter()
	}
	marked := regexp.MustCompile(`CANARY[\w-]*`)
	for _, name := range fixtures(t, "dialects", "runs", "recorded", "estate") {
		log := fixture(t, name)
		log = marked.ReplaceAllStringFunc(log[:min(len(log), 100_000)], plant)
		words := anyWord.FindAllStringIndex(log, -1)
		for range max(1, min(5, 30_000/len(log))) {
			var mutant, out strings.Builder
			end := 0
			for _, word := range words {
				// The T and the Z of a time are none.
				if isTime := word[0] > 0 && log[word[0]-1] >= '0' && log[word[0]-1] <= '9'; !isTime && random.IntN(12) == 0 {
					mutant.WriteString(log[end:word[0]] + plant(""))
					end = word[1]
				}
			}
			_, err := convert.Scrub(&out, strings.NewReader(mutant.String()+log[end:]), convert.ScrubOptions{Key: scrubKey})
			if err != nil && !errors.Is(err, convert.ErrNotALog) && !strings.Contains(err.Error(), "several units") {
				t.Fatalf("%s: %v", name, err)
			}
			if line := survivor(out.String()); line != "" {
				t.Errorf("%s: %s", name, line)
				break
			}
		}
	}
}

// userTexts has a % wherever a user's text can stand, but for the bodies and
// headers that the fixtures have.
const userTexts = `1 INFO Terraform version: 1.9.0-%
1 INFO CLI args: []string{"/home/%/bin/terraform", "-chdir=%", "apply", "-var", "%=%", "-var-file=%.tfvars", "-target=aws_vpc.%", "%", "-%"}
1 INFO TF_CLI_ARGS_apply value: "-var 'm={a=\"%\"}' -parallelism=%"
1 DEBUG backend/local: requesting state lock for workspace "%"
1 TRACE statemgr.Filesystem: writing snapshot at /home/%/%.tfstate
1 DEBUG Module installer: begin %.%
1 TRACE Module installer: %.% installed at .terraform/modules/%
1 DEBUG GET https://%:%@%.example.com/v1/modules/%/%/%/1.0.0/download?ref=%
1 DEBUG POST https://10.1.2.3/api/v4/projects/%/terraform/state/%/lock request failed: Post "https://%": dial %
1 DEBUG command: asking for input: "\nDo you want to perform these actions in workspace \"%\"?"
1 DEBUG provider: starting plugin: path=/home/%/.terraform/providers/%.corp/%/aws/1.0.0/linux_amd64/terraform-provider-aws_v1.0.0 args=["/home/%/x"]
1 DEBUG provider: starting plugin: path=/home/%/% args=[%]
1 TRACE ReferenceTransformer: "module.%.var.% (expand)" references: [local.% output.% data.aws_ami.% check.% (expand)]
1 TRACE ProviderTransformer: "aws_vpc.%" (*terraform.NodeAbstractResource) needs module.%.provider["%.corp/%/aws"].%
1 TRACE vertex "module.%[\"%\"].aws_vpc.%[\"a %\"] (import id \"%\")": starting visit (*terraform.graphNodeImportState)
1 TRACE graphNodeImportState: import aws_vpc.% "%" produced instance object of type aws_vpc
1 ERROR vertex "aws_vpc.%" error: creating % (%): Error running command 'mysql -p%': exit status 1. Output: %
1 WARN Provider "aws" produced an invalid plan for aws_vpc.%, but we are tolerating it
    - .tags: planned value cty.StringVal("%") for a non-computed attribute
aws_vpc.%["%"]: Creation complete after 1s [id=arn:aws:iam::123456789012:role/%/%]
aws_vpc.%: Refreshing state... [id=/%/%]
aws_vpc.%: Still creating... [id=%, 10s elapsed]
aws_vpc.%: Importing from ID "%"...
aws_vpc.% (local-exec): Executing: ["/bin/sh" "-c" "%"]
  + password = "%"
│ Error: %_prod.tfvars: permission denied
│ Error: Invalid value for variable: %
│   with module.%.aws_vpc.%,
1 DEBUG provider.terraform-provider-aws: Locking "%"
1 DEBUG provider.terraform-provider-aws: Waiting for state to become: [%]
1 DEBUG provider.terraform-provider-aws: Creating %: tf_req_id=1 tf_rpc=ApplyResourceChange name=% timestamp=2025-03-04T10:00:01.000Z
1 DEBUG provider.terraform-provider-aws: panic: no bucket %
1 DEBUG provider.terraform-provider-aws: HTTP Request Sent: http.method=PUT rpc.method=S3/PutObject http.url=https://%.s3.eu-west-1.amazonaws.com/%/%?%=%
1 DEBUG provider.terraform-provider-aws: HTTP Request Sent: http.method=POST rpc.method=SQS/GetQueueUrl http.url=https://%.execute-api.eu-west-1.amazonaws.com/ http.request.body="QueueName=%&%=%"
1 DEBUG provider.terraform-provider-aws: HTTP Response Received: http.status_code=400 http.response.header.x_amzn_requestid=% http.response.body="<Code>%</Code>"
1 DEBUG provider.terraform-provider-aws: Sending HTTP Request: tf_http_req_method=GET Host=%.blob.core.windows.net tf_http_req_uri=/%/%s/%:%
1 DEBUG provisioner.file: %
{"@level":"info","@message":"%","@module":"terraform.ui","@timestamp":"2025-03-04T10:00:01.000Z","hook":{"resource":{"addr":"aws_vpc.%"},"id_value":"%","output":"%"},"type":"provision_start"}
`

func userLog(word string) string {
	return strings.ReplaceAll(regexp.MustCompile(`(?m)^1 (\w+)`).ReplaceAllString(userTexts, "2025-03-04T10:00:01.000Z [$1]"), "%", word)
}

func TestNoUserTextSurvivesScrubbing(t *testing.T) {
	for _, word := range ordinary {
		log := userLog(word)
		for line := range strings.Lines(scrubLog(t, log, log, convert.ScrubOptions{Key: scrubKey})) {
			if planted.MatchString(line) || strings.Contains(line, "123456789012") || strings.Contains(line, "10.1.2.3") {
				t.Errorf("%s survives in: %s", word, line)
			}
		}
	}
}

func TestNameThatIsAFixedWordGetsAPseudonym(t *testing.T) {
	// Only its place tells it from Terraform's own words, so it can stay in an
	// error's prose and where a path has a word of the API.
	for line := range strings.Lines(scrubLog(t, userLog("bastion"), "", convert.ScrubOptions{Key: scrubKey})) {
		if strings.Contains(line, "bastion") && !regexp.MustCompile(`(error: creating|variable:|no bucket|dial) bastion|windows\.net/bastion`).MatchString(line) {
			t.Errorf("it survives in: %s", line)
		}
	}
}
