// Genlog writes the made-up log of one large apply to NAME.log, and Terraform's
// own output to NAME.out.
package main

import (
	"errors"
	"flag"
	"log"
	"os"

	"github.com/tfspan/tfspan/convert/internal/loggen"
)

func main() {
	var config loggen.Config
	name := flag.String("o", "generated", "the `NAME` of the two files")
	flag.Uint64Var(&config.Seed, "seed", 1, "the same seed gives the same bytes")
	flag.IntVar(&config.Resources, "resources", 1000, "how many instances; half are of one resource")
	flag.IntVar(&config.BodyBytes, "body", 0, "bytes of padding in each response")
	flag.IntVar(&config.Polls, "polls", 0, "how many more calls the first resource makes")
	flag.BoolVar(&config.REST, "rest", false, "log calls as REST dumps, with no request ids")
	flag.BoolVar(&config.JSON, "json", false, "write the log as TF_LOG=JSON does")
	flag.BoolVar(&config.Debug, "debug", false, "leave out the TRACE lines")
	flag.Parse()
	if err := write(*name, config); err != nil {
		log.Fatal(err)
	}
}

func write(name string, config loggen.Config) error {
	logFile, err := os.Create(name + ".log")
	if err != nil {
		return err
	}
	output, err := os.Create(name + ".out")
	if err != nil {
		return errors.Join(err, logFile.Close())
	}
	_, err = loggen.Write(logFile, output, config)
	return errors.Join(err, logFile.Close(), output.Close())
}
