package main

import (
	"encoding/json"
	"math"
	"testing"
)

func TestCompareExplainsRecordings(t *testing.T) {
	log := func(name string) string { return sharedFile(t, "logs/lab/"+name+".log.gz") }
	for _, c := range []struct{ base, next, first string }{
		{"compare-b-plan", "compare-slow-plan", "SSM.GetParameter"},
		{"parallel-10-apply", "parallel-2-apply", "scheduling"},
		{"tf1.15-aws6-debug-apply", "tf1.15-aws6-trace-apply", "SQS.GetQueueAttributes"},
	} {
		var got struct {
			Base, New struct {
				Wall float64 `json:"wall_ms"`
			}
			Effects []struct {
				Name, Cause string
				MS          float64
			}
		}
		check(t, json.Unmarshal([]byte(tfspan("compare", log(c.base), log(c.next), "--format=json").want(t, 0).stdout), &got))
		sum, first := 0.0, ""
		for _, e := range got.Effects {
			sum += e.MS
			if first == "" && e.MS > 0 {
				first = e.Name + " " + e.Cause
			}
		}
		wantPhrases(t, first, c.first)
		if change := got.New.Wall - got.Base.Wall; math.Abs(sum-change) > 1 {
			t.Errorf("%s: the effects sum to %g ms of %g", c.next, sum, change)
		}
	}
	wantPhrases(t, tfspan("compare", log("tf1.5-aws4-trace-plan"), log("tf1.15-aws5-trace-plan")).want(t, 0).stdout,
		"Each aws_cloudwatch_log_group read still makes 2 calls; new:", "gone: CloudWatchLogs.ListTagsLogGroup")
}
