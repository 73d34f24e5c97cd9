package main

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// label_values(terraform_duration_seconds_count, service_name)
var labelValues = regexp.MustCompile(`^label_values\((.*), (\w+)\)$`)

func TestDashboardQueriesAPrometheus(t *testing.T) {
	binary, address := fromEnv(t, "TFSPAN_TEST_PROMETHEUS"), freeAddress(t)
	_, in, metrics := startCollector(t)
	config := strings.NewReplacer("127.0.0.1:8889", metrics, "30s", "500ms").Replace(readFile(t, "../../deploy/grafana/prometheus.yaml"))
	startServer(t, exec.CommandContext(t.Context(), binary, "--config.file", tempFile(t, "prometheus.yaml", config),
		"--storage.tsdb.path", t.TempDir(), "--web.listen-address", address), "Prometheus", address)

	var dashboard struct {
		Templating struct {
			List []struct{ Name, Type, Query string }
		}
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	check(t, json.Unmarshal([]byte(readFile(t, "../../deploy/grafana/dashboard.json")), &dashboard))
	const operation = "GET /v1/things/{id}"
	chosen := map[string]string{"provider": "terraform-provider-aws", "operation": operation}
	fill := strings.NewReplacer("$provider", chosen["provider"], "$operation", operation, "$__range", "30d").Replace

	// A run has ten calls, of these lengths and up to 9 ms more.
	sendRuns := func() {
		for version, length := range map[string]time.Duration{"5.100.0": 200 * time.Millisecond, "6.46.0": 600 * time.Millisecond} {
			trace := slowed(t, operation, length)
			for s := range trace.Root.All() {
				if s.Kind == spans.HTTP {
					s.Service.Version = version
				}
			}
			tfspan("export", "--endpoint", in, savedFile(t, trace)).want(t, 0)
		}
	}
	wantAnswer := func(query, want string) {
		eventually(t, query+" to be "+want, func() bool { return byVersion(t, address, query, operation) == want })
	}
	for _, calls := range []int{10, 20} { // Prometheus must see the counters rise
		sendRuns()
		wantAnswer(`sum by (service_version) (terraform_duration_seconds_count{span_name="`+operation+`"})`, fmt.Sprintf("5.100.0=%d 6.46.0=%[1]d", calls))
	}

	const means = "5.100.0=0.2045 6.46.0=0.6045"
	answers := map[string]string{
		"Mean by version": means, "Mean over the last hour": means, "Mean of every operation": means,
		"Median by version":          "5.100.0=0.175 6.46.0=0.75", // the middles of their buckets
		"95th percentile by version": "5.100.0=0.2425 6.46.0=0.975",
		"Spans by version":           "5.100.0=20 6.46.0=20",
	}
	for _, panel := range dashboard.Panels {
		if got := byVersion(t, address, fill(panel.Targets[0].Expr), operation); got != answers[panel.Title] || got == "" {
			t.Errorf("%s is %q, want %q", panel.Title, got, answers[panel.Title])
		}
	}
	for _, variable := range dashboard.Templating.List {
		if variable.Type != "query" {
			continue
		}
		var answer struct{ Data []string }
		parts := labelValues.FindStringSubmatch(fill(variable.Query))
		check(t, json.Unmarshal(httpGet(t, "http://"+address+"/api/v1/label/"+parts[2]+"/values?match[]="+url.QueryEscape(parts[1])), &answer))
		if !slices.Contains(answer.Data, chosen[variable.Name]) {
			t.Errorf("%s offers %q", variable.Name, answer.Data)
		}
	}
}

// byVersion returns the values that a query gives for an operation, or "" while
// Prometheus is starting.
func byVersion(t *testing.T, prometheus, query, operation string) string {
	var answer struct {
		Error string
		Data  struct {
			Result []struct {
				Metric map[string]string
				Value  [2]any
			}
		}
	}
	if json.Unmarshal(httpGet(t, "http://"+prometheus+"/api/v1/query?query="+url.QueryEscape(query)), &answer) != nil {
		return ""
	}
	if answer.Error != "" {
		t.Fatalf("%s: %s", query, answer.Error)
	}
	var values []string
	for _, series := range answer.Data.Result {
		if name, has := series.Metric["span_name"]; !has || name == operation {
			value, err := strconv.ParseFloat(fmt.Sprint(series.Value[1]), 64)
			check(t, err)
			values = append(values, fmt.Sprintf("%s=%.4g", series.Metric["service_version"], value))
		}
	}
	slices.Sort(values)
	return strings.Join(values, " ")
}
