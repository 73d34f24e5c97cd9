package watch

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/spans/analysis"
)

func TestReminders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, lines := time.Now(), make(chan string, 100)
		between := func(from, to int) bool {
			now := int(time.Since(start).Seconds())
			return from <= now && now < to
		}
		go Reminder{
			After: time.Minute,
			Clear: func() bool { return !between(115, 125) },
			Notef: func(format string, args ...any) { lines <- fmt.Sprintf(format, args...) },
			Status: func() (s activity.Status) {
				for name, life := range map[string][2]int{"a.long": {0, 200}, "a.late": {33, 100}, "a.short": {10, 69}} {
					if between(life[0], life[1]) {
						elapsed := time.Since(start) - time.Duration(life[0])*time.Second
						s.Running = append(s.Running, activity.Task{Name: name, Elapsed: elapsed, Doing: activity.Doing{Text: "busy"}})
					}
				}
				s.Other = []activity.Task{{Name: "approval", Elapsed: time.Hour, Doing: activity.Doing{Category: analysis.Approval}}}
				return s
			},
		}.Run(t.Context())
		pass(5 * time.Minute)

		var got []string
		for len(lines) > 0 {
			got = append(got, <-lines)
		}
		want := []string{"a.long [1m00s]: busy", "a.late [1m00s]: busy", "a.long [2m05s]: busy", "a.long [3m05s]: busy"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}
