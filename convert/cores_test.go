package convert_test

import (
	"bytes"
	"io"
	"runtime"
	"testing"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/convert/internal/loggen"
	"github.com/tfspan/tfspan/exporter"
)

func TestOneCoreAndManyGiveTheSameBytes(t *testing.T) {
	var log bytes.Buffer
	for _, config := range []loggen.Config{{Seed: 1, Resources: 60}, {Seed: 2, Resources: 60, REST: true}, {Seed: 3, Resources: 20, JSON: true}} {
		if _, err := loggen.Write(&log, io.Discard, config); err != nil {
			t.Fatal(err)
		}
	}
	saved := func(cores int) []byte {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		var out bytes.Buffer
		for run, err := range convert.Runs(bytes.NewReader(log.Bytes()), convert.Options{}) {
			if err == nil {
				err = exporter.Write(&out, run.Trace)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		return out.Bytes()
	}
	one := saved(1)
	for _, cores := range []int{2, 8} {
		if many := saved(cores); len(one) == 0 || !bytes.Equal(one, many) {
			t.Errorf("one core gives %d bytes, and %d give %d others", len(one), cores, len(many))
		}
	}
}
