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

	"github.com/tfspan/tfspan/cmd/tfspan/internal/shim"
)

// The test binary stands in for two programs when given one of these arguments.
const asTfspan, asTerraform = "as-tfspan", "as-terraform"

func actIfAsked() {
	shim.ActIfShim()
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
func hungLog(start time.Time) string { return applyingLog(start, hungAddress) }

const logLayout = "2006-01-02T15:04:05.000Z0700"

func applyingLog(start time.Time, address string) string {
	return fmt.Sprintf(`%[1]s [INFO]  Terraform version: 1.15.0
%[1]s [INFO]  CLI args: []string{"terraform", "apply"}
%[1]s [INFO]  CLI command args: []string{"apply"}
%[1]s [INFO]  backend/local: apply calling Apply
%[1]s [DEBUG] Starting graph walk: walkApply
%[1]s [TRACE] vertex %[2]q: starting visit (*terraform.NodeApplyableResourceInstance)
%[1]s [INFO]  Starting apply for %[2]s
%[1]s [DEBUG] %[2]s: applying the planned Create change
`, start.Format(logLayout), address)
}

// ownAddress is the resource of the working directory.
func ownAddress() string {
	dir, _ := os.Getwd()
	return "null_resource." + filepath.Base(dir)
}

// meet returns once count processes in sibling directories have called it.
func meet(count string) {
	_ = os.WriteFile("arrived", nil, 0o600)
	for want, _ := strconv.Atoi(count); ; time.Sleep(time.Millisecond) {
		if arrived, _ := filepath.Glob("../*/arrived"); len(arrived) >= want {
			return
		}
	}
}

// fakeTerraform logs where Terraform would, then does each step.
func fakeTerraform(steps []string) int {
	log := io.Writer(os.Stderr)
	if os.Getenv("TF_LOG") == "off" {
		log = io.Discard
	} else if file, err := os.OpenFile(os.Getenv("TF_LOG_PATH"), os.O_RDWR|os.O_APPEND, 0); err == nil {
		log = file
	}
	if len(steps) > 0 && steps[0] == "apply" { // as a shim sees it, and with one resource
		fmt.Fprint(log, applyingLog(time.Now(), ownAddress()))
	} else {
		fmt.Fprint(log, shortLog("apply", time.Now(), 0))
	}
	var signals <-chan os.Signal
	for _, step := range steps {
		switch verb, arg, _ := strings.Cut(step, "="); verb {
		case "exit":
			status, _ := strconv.Atoi(arg)
			return status
		case "again":
			fmt.Fprint(log, shortLog("output", time.Now(), 0))
		case "hang":
			fmt.Fprint(log, hungLog(time.Now()))
		case "meet": // with so many others, and then write what a pipe does not keep whole
			meet(arg)
			for range 20 {
				fmt.Fprintf(log, "%s [TRACE] %s\n", time.Now().Format(logLayout), strings.Repeat("x", 20_000))
			}
		case "done":
			fmt.Fprintf(log, "%s [TRACE] vertex %q: visit complete\n", time.Now().Format(logLayout), ownAddress())
		case "fail":
			fmt.Fprintf(os.Stderr, "\nError: creating it: AccessDenied\n\n  with %s,\n  on main.tf line 1:\n", ownAddress())
		case "say":
			fmt.Println(arg)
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
			signals = awaitSignal()
		case "count": // for longer than a second signal could be held back
			time.Sleep(400 * time.Millisecond)
			fmt.Println(len(signals), "more signals")
		}
	}
	return 0
}

// awaitSignal returns the channel on which later ones come.
func awaitSignal() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	fmt.Printf("pid %d ready\n", os.Getpid())
	fmt.Println("got", <-signals)
	return signals
}
