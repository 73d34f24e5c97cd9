package httplog

import "testing"

func TestFailuresGoByTheirCode(t *testing.T) {
	for _, c := range []struct {
		status              int
		header, body        string
		errorType           string
		throttled, notFound bool
	}{
		{404, "", `<Error><Code>NoSuchEntity</Code><Message>The role with name ApiThrottlingAlarm cannot be found.</Message></Error>`, "404", false, true},
		{400, "", `{"__type":"ValidationException","message":"Queue NotFound-SlowDown is not valid"}`, "400", false, false},
		{400, "", `{"__type":"com.amazonaws.dynamodb.v20120810#TransactionInProgressException"}`, "TransactionInProgressException", true, false},
		{400, "", `{"__type":"LimitExceededException","message":"Rate exceeded for stream logs"}`, "LimitExceededException", true, false},
		{400, "", `{"__type":"LimitExceededException","message":"This account has 50 streams"}`, "400", false, false},
		{400, "", `{"__type":"WAFNonexistentItemException"}`, "400", false, true},
		{400, "ThrottlingException:http://example.com/coral/", `{"message":"Rate exceeded"}`, "ThrottlingException", true, false},
		{400, "AWS.SimpleQueueService.NonExistentQueue;Sender", "", "400", false, true},
		{400, "", `{\"__type\":\"ThrottlingException\"}`, "ThrottlingException", true, false},
		{403, "", `{"error": {"code": 403, "errors": [{"domain": "usageLimits", "reason": "rateLimitExceeded"}]}}`, "rateLimitExceeded", true, false},
		{403, "", `{"error": {"message": "Quota exceeded for quota metric 'Queries' and limit 'Queries per minute' of service 'example.com'"}}`, "403", true, false},
		{403, "", `{"error": {"message": "Quota 'CPUS' exceeded.", "errors": [{"reason": "quotaExceeded"}]}}`, "403", false, false},
		{403, "", `{"message": "You have exceeded a secondary rate limit."}`, "403", true, false},
		{403, "", `{"message": "You may not edit the rate limit rule"}`, "403", false, false},
		{429, "", "", "429", true, false},
		{200, "", `{"code": "Throttling"}`, "", false, false},
	} {
		if got := newResponse(Pairing{}, c.status, c.header, c.body); got.ErrorType != c.errorType || got.Throttled != c.throttled || got.NotFound != c.notFound {
			t.Errorf("%d %s%s: got %+v", c.status, c.header, c.body, got.Received)
		}
	}
}
