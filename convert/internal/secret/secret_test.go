package secret

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSummaryLosesCredentials(t *testing.T) {
	// The keys are put together here so that scanners do not take them for real ones.
	for text, secret := range map[string]string{
		`Get "https://admin:%@db.example.com/x": timeout`:      "hunter2",
		`dial postgres://app:%@db:5432`:                        "p@ss/word",
		`GET https://example.com/blob?sv=2024&sig=%: 403`:      "abc",
		`sent Authorization: Negotiate %`:                      "opensesame",
		`bad header "Bearer %"`:                                "abc.def-123",
		`Server=db;Password=%;Port=1`:                          "opensesame",
		`AccountName=x;AccountKey=%;`:                          "ab/cd+ef==",
		`body {"client_secret": "%"} was refused`:              "open sesame",
		`body {\"token\":\"%\"} was refused`:                   "opensesame",
		`the password '%' is too weak`:                         "opensesame",
		`invalid api key %`:                                    "abc123def",
		`invalid value % for key_id`:                           "AKIA" + "IOSFODNN7EXAMPLE",
		`invalid value %`:                                      "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY",
		`no access with %`:                                     "ghp_" + "abcdefghijklmnop",
		`expired: %`:                                           "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0.c2ln",
		`cannot parse -----BEGIN PRIVATE KEY----- %`:           "MIIEvQ",
		`unknown % given`:                                      "3f9a1c77e0b24d6a8c5e1b2f4a7d9c03e6b1f8a2",
		"first line\n%":                                        "anything",
		`POST https://hooks.example.com/services/T1/B2/%: 404`: "Xk29dLq8Zp0vB7nM3sT6yWc4",
	} {
		var s Scrubber
		got := s.Summary(strings.Replace(text, "%", secret, 1))
		if strings.Contains(got, secret[:len(secret)*2/3]) || strings.Contains(got, secret[len(secret)/3:]) {
			t.Errorf("got %q", got)
		}
	}
}

func TestSummaryKeepsWhatExplains(t *testing.T) {
	for _, text := range []string{
		"creating IAM Role (task): operation error IAM: CreateRole, https response error StatusCode: 403, RequestID: 6b7457b5-1bb7-4ad4-a7c6-634ae20f15f7, api error AccessDenied",
		"reading Secrets Manager Secret (arn:aws:secretsmanager:eu-west-1:111122223333:secret): not found",
		"InvalidParameterCombinationException: DescribeDBClusterParameterGroupsV2 failed",
		"The security token included in the request is expired",
		`A resource with the ID "/subscriptions/5f0c2a9e-7b1d-4c3a-9e21-0d6b8f4a1c77/resourceGroups/shop" already exists`,
	} {
		var s Scrubber
		if got := s.Summary(text); got != text {
			t.Errorf("got %q", got)
		}
	}
}

func TestSummaryIsShortPlainText(t *testing.T) {
	var s Scrubber
	if got := s.Summary("a\x1b[31m\a" + strings.Repeat("é ", 1000)); len(got) > 512 || len(got) < 500 || !utf8.ValidString(got) || strings.ContainsAny(got, "\x1b\a") {
		t.Errorf("got %d bytes: %q", len(got), got)
	}
}

func TestPathTellsATokenFromWhatIsDoneToOne(t *testing.T) {
	for path, want := range map[string]string{
		"/v1/auth/token/lookup-self":     "/v1/auth/token/lookup-self",
		"/v1/auth/token/revoke-accessor": "/v1/auth/token/revoke-accessor",
		"/v1/auth/token/open-sesame":     "/v1/auth/token/" + Redacted,
	} {
		var s Scrubber
		if got := s.Path(path); got != want {
			t.Errorf("%s became %s", path, got)
		}
	}
}
