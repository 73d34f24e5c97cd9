package httplog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// classify says what sort of failure a response is. Only a code from the lists
// below is taken from the text. errorHeader is AWS's, and may be empty.
func (r *Received) classify(errorHeader, body string) {
	body = body[:min(len(body), maxDetailBytes)]
	if strings.Contains(body[:min(len(body), 24)], `\"`) {
		body = strings.ReplaceAll(body, `\"`, `"`) // it is a field's value
	}
	codes := errorCodes(errorHeader, body)
	r.ErrorType = strconv.Itoa(r.Status)
	if i := slices.IndexFunc(throttleCodes, func(code string) bool { return slices.Contains(codes, code) }); i >= 0 {
		r.ErrorType, r.Throttled = throttleCodes[i], true
		return
	}
	// AWS gives this code for quotas too, which no waiting lifts.
	if slices.Contains(codes, limitExceeded) && strings.Contains(body, "Rate exceeded") {
		r.ErrorType, r.Throttled = limitExceeded, true
		return
	}
	r.Throttled = r.Status == 429 || r.Status == 403 && rateLimitMessage.MatchString(body)
	r.NotFound = r.Status == 404 || r.Status == 410 || r.Status == 400 && slices.ContainsFunc(codes, notFoundCode.MatchString)
}

const maxDetailBytes = 4096

// <Code>Throttling</Code>
// "__type": "com.amazonaws.dynamodb.v20120810#ResourceNotFoundException"
// "reason": "rateLimitExceeded"
var codeField = regexp.MustCompile(`<Code>([\w.]+)<|"(?:__type|[cC]ode|[eE]rror_?[cC]ode|reason|status)" *: *"(?:[\w.]*#)?([\w.]+)[":]`)

// errorCodes returns the codes that a response gives. A message is no place to
// look for one, since it repeats the names in the request.
//
//	X-Amzn-Errortype: ThrottlingException:http://internal.amazon.com/coral/…
func errorCodes(errorHeader, body string) []string {
	var codes []string
	if errorHeader != "" {
		code := errorHeader[:indexOrEnd(errorHeader, ":;")]
		codes = append(codes, code[strings.IndexByte(code, '#')+1:])
	}
	for _, m := range codeField.FindAllStringSubmatch(body, 8) {
		codes = append(codes, m[1]+m[2])
	}
	return codes
}

// throttleCodes are the clouds' names for "slow down".
var throttleCodes = []string{
	// AWS, as its SDKs list them
	"Throttling", "ThrottlingException", "ThrottledException", "RequestThrottled", "RequestThrottledException", "EC2ThrottledException",
	"TooManyRequestsException", "ProvisionedThroughputExceededException", "TransactionInProgressException", "RequestLimitExceeded",
	"BandwidthLimitExceeded", "SlowDown", "PriorRequestNotComplete",
	// Azure and Oracle Cloud
	"TooManyRequests", "SubscriptionRequestsThrottled", "TenantRequestsThrottled", "ResourceRequestsThrottled",
	// Google, which may give them with status 403
	"userRateLimitExceeded", "rateLimitExceeded", "RATE_LIMIT_EXCEEDED", "RESOURCE_OPERATION_RATE_EXCEEDED",
	// Databricks
	"REQUEST_LIMIT_EXCEEDED",
}

const limitExceeded = "LimitExceededException"

// rateLimitMessage is for the refusals that have status 403 and no code.
//
//	API rate limit exceeded for user ID 1.
//	You have exceeded a secondary rate limit.
//	Quota exceeded for quota metric 'Queries' and limit 'Queries per minute' of service 'compute.googleapis.com'
var rateLimitMessage = regexp.MustCompile(`(?i)rate limit (already )?exceeded|secondary rate limit|abuse detection mechanism|quota exceeded for quota [^"]* per (second|minute|100 seconds)`)

// notFoundCode marks the answers that AWS gives with status 400 in place of 404.
//
//	InvalidSubnetID.NotFound, NoSuchEntity, WAFNonexistentItemException, QueueDoesNotExist
var notFoundCode = regexp.MustCompile(`NotFound|NoSuch|Non[eE]xistent|DoesNotExist`)
