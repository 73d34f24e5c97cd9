package analysis_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans/analysis"
)

func ExampleAnalyze() {
	file, err := os.Open("../../testdata/apply.log.gz")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	for run, err := range convert.Runs(file, convert.Options{}) {
		if err != nil {
			log.Print(err)
			return
		}
		report := analysis.Analyze(run.Trace)
		fmt.Println(report.Name, "had", report.ThrottledCalls, "throttled calls")
		for _, step := range report.Walk.CriticalPath {
			fmt.Println(step.Address, "spent most on", step.Breakdown[0].Category)
		}
	}
	// Output:
	// terraform apply had 4 throttled calls
	// aws_dynamodb_table.orders spent most on api
	// module.service[0].aws_iam_role.task spent most on backoff
	// module.service[0].aws_sns_topic.events spent most on api
}
