//go:build unix

package child

import (
	"os"
	"sync"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/standby"
)

// startStandby sees to it that the command's output still arrives if we are
// killed. Otherwise its next line would kill it too, in the middle of an apply.
func (r *relay) startStandby() {
	if to, ok := r.to.(*os.File); ok {
		if s, err := standby.Start(r.ourEnd, to, ""); err == nil {
			r.dismissStandby = sync.OnceFunc(s.Dismiss)
		}
	}
}
