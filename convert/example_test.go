package convert_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

func ExampleStream() {
	text, err := os.ReadFile("../testdata/dialects/aws-rpc-method.log")
	if err != nil {
		log.Fatal(err)
	}
	stream := convert.NewStream(convert.Options{})
	defer stream.Close()
	if _, err := stream.Write(text[:len(text)/2]); err != nil { // as much as Terraform has written
		fmt.Println(err)
		return
	}
	run, err := stream.Snapshot(nil)
	if run == nil {
		fmt.Println("no run yet:", err)
		return
	}
	for s := range run.Trace.Root.All() {
		if s.Kind == spans.Resource && s.Timing == spans.Unfinished {
			fmt.Println(s.Name, "has run for", s.Duration())
		}
	}
	// Output:
	// aws_iam_role.task has run for 1.051s
}

func ExampleRuns() {
	file, err := os.Open("../testdata/dialects/aws-rpc-method.log")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	for run, err := range convert.Runs(file, convert.Options{Name: file.Name()}) {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(run.Trace.Root.Name, run.Trace.Root.Duration())
		for s := range run.Trace.Root.All() {
			if s.Kind == spans.Resource {
				fmt.Println(" ", s.Name, s.Duration())
			}
		}
	}
	// Output:
	// terraform apply 2.334s
	//   aws_iam_role.task 1.654s
	//   aws_ssm_parameter.token["blue team"] 104ms
}
