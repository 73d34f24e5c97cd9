package load_test

import (
	"fmt"
	"log"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/convert/load"
)

func ExampleFile() {
	for _, path := range []string{"runs/init.log", "saved-v1.jsonl", "estate/eight-units.log.gz"} {
		for run, err := range load.File("../../testdata/"+path, convert.Options{}) {
			if err != nil {
				log.Fatal(err)
			}
			fmt.Printf("%s: saved %t, runs %d\n", run.Trace.Root.Name, run.Saved, len(run.Trace.Runs()))
		}
	}
	// Output:
	// terraform init: saved false, runs 1
	// terraform apply: saved true, runs 1
	// terragrunt apply: saved false, runs 25
}
