package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/term"
)

// The test binary stands in for two programs when given one of these arguments.
const asTfspan, asTerraform = "as-tfspan", "as-terraform"

func actIfAsked() {
	if len(os.Args) > 1 && os.Args[1] == asTfspan {
		os.Args, echoTime = os.Args[1:], 0
		main()
	}
	if len(os.Args) > 1 && os.Args[1] == asTerraform {
		os.Exit(fakeTerraform(os.Args[2:]))
	}
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// tfspanProcess is for tests of signals and terminals, which need a process.
func tfspanProcess(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), self(t), append([]string{asTfspan}, args...)...)
}

// everyByte is more than a pipe holds, and has no final newline.
var everyByte = func() string {
	all := make([]byte, 300_000)
	for i := range all {
		all[i] = byte(i)
	}
	return string(all)
}()

const hungAddress = "null_resource.hung"

// hungLog is a run that is in the middle of applying hungAddress.
func hungLog(start time.Time) string {
	return fmt.Sprintf(`%[1]s [INFO]  Terraform version: 1.15.0
%[1]s [INFO]  CLI args: []string{"terraform", "apply"}
%[1]s [INFO]  backend/local: apply calling Apply
%[1]s [DEBUG] Starting graph walk: walkApply
%[1]s [TRACE] vertex %[2]q: starting visit (*terraform.NodeApplyableResourceInstance)
%[1]s [INFO]  Starting apply for %[2]s
%[1]s [DEBUG] %[2]s: applying the planned Create change
`, start.Format("2006-01-02T15:04:05.000Z0700"), hungAddress)
}

// fakeTerraform logs where Terraform would, then does each step.
func fakeTerraform(steps []string) int {
	log := io.Writer(os.Stderr)
	if os.Getenv("TF_LOG") == "off" {
		log = io.Discard
	} else if file, err := os.OpenFile(os.Getenv("TF_LOG_PATH"), os.O_RDWR|os.O_APPEND, 0); err == nil {
		log = file
	}
	fmt.Fprint(log, shortLog("apply", time.Now(), 0))
	for _, step := range steps {
		switch verb, arg, _ := strings.Cut(step, "="); verb {
		case "exit":
			status, _ := strconv.Atoi(arg)
			return status
		case "again":
			fmt.Fprint(log, shortLog("output", time.Now(), 0))
		case "hang":
			fmt.Fprint(log, hungLog(time.Now()))
		case "chatter": // more than any pipe holds
			fmt.Fprint(log, strings.Repeat("2025-03-04T10:00:00.000Z [TRACE] chatter\n", 100_000))
		case "ignore":
			for {
				awaitSignal()
			}
		case "bytes":
			fmt.Print(everyByte)
		case "both":
			for i := range 500 {
				fmt.Fprint([]io.Writer{os.Stdout, os.Stderr}[i%2], i%10)
			}
		case "env":
			fmt.Printf("%s=%s\n", arg, os.Getenv(arg))
		case "mode":
			if info, err := os.Stat(filepath.Dir(os.Getenv("TF_LOG_PATH"))); err == nil {
				fmt.Println(info.Mode())
			}
		case "width":
			width, _, _ := term.GetSize(int(os.Stdout.Fd()))
			fmt.Println("width", width)
		case "ask":
			fmt.Print("Enter a value: ")
			answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
			fmt.Printf("got %q\n", answer)
		case "flood":
			for {
				fmt.Println("Still creating...")
			}
		case "signal":
			awaitSignal()
		}
	}
	return 0
}

func awaitSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	fmt.Printf("pid %d ready\n", os.Getpid())
	fmt.Println("got", <-signals)
}
