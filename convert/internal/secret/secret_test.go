package secret

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Each has a % where a user's text stands.
var leakyErrors = []string{
	`Error running command 'curl -u admin:% https://x': exit status 7. Output: %`,
	`Error running command 'echo 'a' % 'b'': exit status 1`,
	`mysql -p% -h db failed`, `deploy --password % failed`, `dial app:%@tcp(db:3306)/shop: refused`,
	`invalid master_password (%): too short`, `unexpected format for ID (a b %), expected`, `Cannot import "%"`,
	`Get "https://admin:%@db.example.com/x": timeout`, `GET https://example.com/blob?sig=%: 403`,
	`sent Authorization: % again`, `Server=db;Password=%;Port=1`, `password = %`, `password: %`, `the password is %-%`,
	`body {"client_secret": "%"} was refused`, `body {\"token\":\"%\"} was refused`, `the value '%' is too weak`,
	`never closed "a %`, "first line\n%", `[a, %] is not valid`, `invalid value "a\" % b" here`, `kubectl exec db -- login %`,
}

func TestSummaryLosesValues(t *testing.T) {
	var s Scrubber
	// The last is a fixed word, which only its place gives away.
	for _, secret := range []string{"marmalade", "Tr0ub4dor&3", "8675309", "ContainerGateway", "gateway"} {
		for _, text := range leakyErrors {
			got := s.Summary(strings.ReplaceAll(text, "%", secret))
			if strings.Contains(got, secret) {
				t.Errorf("%s became %q", text, got)
			}
			if again := s.Summary(got); again != got {
				t.Errorf("%q became %q", got, again)
			}
		}
	}
}

func TestSummaryKeepsWhatExplains(t *testing.T) {
	for text, want := range map[string]string{
		"creating IAM Role (task): operation error IAM: CreateRole, https response error StatusCode: 403, RequestID: 6b7457b5-1bb7-4ad4-a7c6-634ae20f15f7, api error AccessDenied: not authorized": "creating IAM Role (REDACTED): operation error IAM: CreateRole, https response error StatusCode: 403, RequestID: 6b7457b5-1bb7-4ad4-a7c6-634ae20f15f7, api error AccessDenied: not authorized",

		`Error running command 'make deploy': exit status 2. Output: no rule`:                         "Error running command REDACTED exit status 2. REDACTED",
		`A resource with the ID "/subscriptions/1/resourceGroups/shop" already exists`:                "A resource with the ID REDACTED already exists",
		`Post "https://example.com/a": dial tcp 10.0.0.1:443: i/o timeout`:                            "Post REDACTED: dial tcp REDACTED: i/o timeout",
		`StatusCode=404 Code="ResourceGroupNotFound" Message="shop is not there"`:                     `StatusCode=404 Code="ResourceGroupNotFound" Message=REDACTED`,
		"timeout while waiting for state to become 'ready' (last state: 'busy', timeout: 40m0s)":      "",
		"InvalidParameterCombinationException: DescribeDBClusterParameterGroupsV2 failed":             "",
		"unexpected status 409 (409 Conflict) with error: AnotherOperationInProgress":                 "",
		"googleapi: Error 403: Quota exceeded, rateLimitExceeded":                                     "",
		"The security token included in the request is expired":                                       "",
		"rpc error: code = Unavailable desc = transport is closing":                                   "",
		"panic: runtime error: invalid memory address or nil pointer dereference":                     "",
		"local-exec provisioner error":                                                                "",
		"Error acquiring the state lock":                                                              "",
		"creating KMS Key: operation error KMS: CreateKey, https response error StatusCode: 400":      "",
		"creating IAM Access Key: LimitExceeded: Cannot exceed quota":                                 "",
		"Error creating CryptoKey: googleapi: Error 403: Permission denied":                           "",
		"is not authorized to perform: iam:PassRole on resource":                                      "",
		"unexpected state 'CREATE_FAILED', wanted target 'ACTIVE'":                                    "",
		"404-NotAuthorizedOrNotFound, Authorization failed":                                           "",
		"failed to get token: AADSTS7000215: Invalid client secret provided":                          "",
		`compute.DisksClient#Delete: Failure: StatusCode=0 -- Original Error: Code="SkuNotAvailable"`: "",
		"must be above -1: ValidationException: out of range":                                         "must be above REDACTED: ValidationException: out of range",
		`reading \"a b\": not found`:                                                                  "reading REDACTED: not found",
		"signal: killed":                                                                              "",
	} {
		if want == "" {
			want = text
		}
		var s Scrubber
		if got := s.Summary(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestSummaryIsShortPlainText(t *testing.T) {
	var s Scrubber
	if got := s.Summary("a\x1b[31m\a ] é" + strings.Repeat(" error", 1000)); len(got) > 512 || len(got) < 500 || strings.ContainsAny(got, "é\x1b\a") {
		t.Errorf("got %d bytes: %q", len(got), got)
	}
}

func TestValuesInsideAVariableAreHidden(t *testing.T) {
	var s Scrubber
	s.Hide(`{a="gateway", b=["plum pudding"], c=48291377}`)
	if got := s.Summary("no such gateway") + s.Path("/things/plum%20pudding/48291377"); got != "no such REDACTED/things/REDACTED/REDACTED" {
		t.Errorf("got %q", got)
	}
}

func TestPathKeepsNamesAndIDs(t *testing.T) {
	for _, path := range []string{
		"/v1/auth/token/lookup-self", "/repos/acme/shop/hooks/780249/config", "/api/v4/projects/acme%2Fshop/variables/DEPLOY_TARGET",
		"/subscriptions/5f0c2a9e-7b1d-4c3a-9e21-0d6b8f4a1c77/resourceGroups/rg-payments-prod-westeurope-001/providers/Microsoft.DBforPostgreSQL",
		"/compute/v1/projects/shop-483920/global/operations/operation-1700000000000-60a1b2c3d4e5f-1a2b3c4d-5e6f7a8b",
		"/v1/projects/shop/serviceAccounts/ci-deployer@shop.iam.gserviceaccount.com:getIamPolicy", "/v1/projects/1/secrets/db-password/versions/1:access",
		"/vpcs/vpc-0a1b2c3d4e5f6a7b8", "/2015-03-31/functions/ProcessOrdersFunction", "/state/env:/prod/terraform.tfstate.tflock",
		"/v1/projects/1/secrets/db-password:addVersion", "/v1/projects/1/secrets/db-password/versions/latest", "/v1p1beta1/groups/WebTier01",
		"/resourceGroups/shop-token/providers/Microsoft.Web/sites/shop",
		"/storageAccounts/stpaymentsprodweu01", "/terraform-provider-aws/6.46.0/terraform-provider-aws_6.46.0_linux_amd64.zip",
	} {
		var s Scrubber
		if got := s.Path(path); got != path {
			t.Errorf("%s became %s", path, got)
		}
	}
}

func TestPathLosesWhatItsPlaceGivesAway(t *testing.T) {
	for _, path := range []string{
		"/v1/auth/token/lookup/%", "/v1/auth/token/%", "/login/password%3D%", "/a;password=%", "/a/password:%", "/db/app:%@host",
		"/api/webhooks/1234/%", "/users/reset-password/%", "/a/password%253D%", "/api/accesstoken/%", "/api/access_key/%",
		"/api/client_secret/%", "/api/credential/%", "/api/passwd/%", "/v1/%74oken/%", "/a/db_password:%", "/a/token,%",
	} {
		var s Scrubber
		at := strings.LastIndexByte(path, '%')
		for _, secret := range []string{"plum", "482913", "5f0c2a9e-7b1d-4c3a-9e21-0d6b8f4a1c77"} {
			if got := s.Path(path[:at] + secret + path[at+1:]); strings.Contains(got, secret) {
				t.Errorf("got %s", got)
			}
		}
	}
}

func TestPathLosesShortAndPlainSecrets(t *testing.T) {
	for path, want := range map[string]string{
		"/v1/auth/token/lookup/postgres": "/v1/auth/token/lookup/REDACTED",
		"/things/aB3xK9qZ":               "/things/REDACTED",
		"/things/Zx81_kQ0-pL":            "/things/REDACTED",
	} {
		var s Scrubber
		if got := s.Path(path); got != want {
			t.Errorf("%s became %s", path, got)
		}
	}
}

func TestPathLosesRandomTokens(t *testing.T) {
	const lower, digits = "abcdefghijklmnopqrstuvwxyz", "0123456789"
	base64url := lower + strings.ToUpper(lower) + digits + "-_"
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		alphabet string
		length   int
	}{{base64url, 20}, {base64url, 22}, {base64url, 43}, {lower + digits, 32}, {digits + "abcdef", 32}, {lower, 40}, {strings.ToUpper(lower) + "234567", 32}} {
		kept := 0
		for range 2000 {
			token := make([]byte, c.length)
			for i := range token {
				token[i] = c.alphabet[random.IntN(len(c.alphabet))]
			}
			var s Scrubber
			if s.Path("/things/"+string(token)) != "/things/"+Redacted {
				kept++
				t.Log(string(token))
			}
		}
		if kept > 0 {
			t.Errorf("%d tokens of %d from %s were kept", kept, c.length, c.alphabet)
		}
	}
}
