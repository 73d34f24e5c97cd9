package exporter

import (
	"strings"
	"testing"
	"time"
)

// setOTLP takes entries such as "ENDPOINT=localhost".
func setOTLP(t *testing.T, entries string) {
	for entry := range strings.FieldsSeq(entries) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv("OTEL_EXPORTER_OTLP_"+name, value)
	}
}

func TestEndpointAndProtocol(t *testing.T) {
	for _, test := range []struct {
		env  string
		opts Options
		want string
	}{
		{"", Options{}, "http://localhost:4317 (grpc)"},
		{"PROTOCOL=http/protobuf", Options{}, "http://localhost:4318/v1/traces (http/protobuf)"},
		{"PROTOCOL=http/protobuf TRACES_PROTOCOL=grpc", Options{}, "http://localhost:4317 (grpc)"},
		{"ENDPOINT=http://otel.test:4317/", Options{}, "http://otel.test:4317 (grpc)"},
		{"ENDPOINT=https://otel.test/otlp/", Options{}, "https://otel.test/otlp/v1/traces (http/protobuf)"},
		{"ENDPOINT=https://a.test TRACES_ENDPOINT=https://b.test/in", Options{}, "https://b.test/in (http/protobuf)"},
		{"TRACES_ENDPOINT=https://b.test/in", Options{Endpoint: "https://c.test"}, "https://c.test/v1/traces (http/protobuf)"},
		{"", Options{Endpoint: "https://u:p@c.test/v1/traces?key=1"}, "https://c.test/v1/traces (http/protobuf)"},
		{"PROTOCOL=http/json", Options{Endpoint: "https://c.test", Protocol: "grpc"}, "https://c.test (grpc)"},
		{"", Options{Endpoint: "[::1]:4317"}, "http://[::1]:4317 (grpc)"},
		{"", Options{Endpoint: "otel.test:4317"}, "https://otel.test:4317 (grpc)"},
		{"", Options{Endpoint: "dns:4317"}, "https://dns:4317 (grpc)"},
		{"INSECURE=true", Options{Endpoint: "otel.test:4317"}, "http://otel.test:4317 (grpc)"},
		{"INSECURE=true", Options{Endpoint: "https://otel.test:4317"}, "https://otel.test:4317 (grpc)"},
	} {
		t.Run(test.want, func(t *testing.T) {
			setOTLP(t, test.env)
			c := must(resolve(test.opts))
			if c.String() != test.want {
				t.Errorf("got %s", c)
			}
			if c.isDefault != strings.Contains(test.want, "localhost") {
				t.Errorf("isDefault is %v", c.isDefault)
			}
		})
	}
}

func TestGRPCTargets(t *testing.T) {
	for _, test := range []struct {
		env, target string
		wantTLS     bool
	}{
		{"", "dns:///otel.test:4317", true},
		{"", "dns://192.0.2.1/otel.test", true},
		{"", "dns:otel.test:4317", true},
		{"", "dns:///[::1]:9000", false},
		{"INSECURE=true PROTOCOL=grpc", "dns:///otel.test:4317", false},
		{"", "unix:///run/otel@1.sock", false},
		{"", "unix:/run/otel.sock", false},
		{"", "unix-abstract:otel", false},
		{"INSECURE=false", "unix:otel.sock", true},
	} {
		t.Run(test.target, func(t *testing.T) {
			setOTLP(t, test.env+" ENDPOINT="+test.target)
			if c := must(resolve(Options{})); c.String() != test.target+" (grpc)" || (c.tls != nil) != test.wantTLS {
				t.Errorf("got %s, with TLS %t", c, c.tls != nil)
			}
		})
	}
}

func TestTimeout(t *testing.T) {
	unset := must(resolve(Options{})).timeout
	setOTLP(t, "TIMEOUT=2500")
	env, option := must(resolve(Options{})).timeout, must(resolve(Options{Timeout: time.Minute})).timeout
	if unset != 10*time.Second || env != 2500*time.Millisecond || option != time.Minute {
		t.Errorf("got %s, %s and %s", unset, env, option)
	}
}

func TestBadSettingsAreRefusedWithoutShowingSecrets(t *testing.T) {
	for env, want := range map[string]string{
		"ENDPOINT=https://user:CANARY@bad%host":          "OTEL_EXPORTER_OTLP_ENDPOINT is not",
		"ENDPOINT=https://CANARY:1/x@otel.test":          "is not of the form",
		"ENDPOINT=grpc://otel.test":                      "is not of the form",
		"ENDPOINT=dns:///user:CANARY@otel.test":          "is not of the form",
		"ENDPOINT=dns:///otel.test:port":                 "is not of the form",
		"ENDPOINT=unix://":                               "is not of the form",
		"ENDPOINT=unix:///otel.sock PROTOCOL=http/json":  "is a gRPC target",
		"PROTOCOL=thrift":                                "unknown protocol",
		"HEADERS=a=b,CANARY":                             "entry 2 of OTEL_EXPORTER_OTLP_HEADERS",
		"TRACES_HEADERS=a=CANARY%zz":                     "entry 1 of OTEL_EXPORTER_OTLP_TRACES_HEADERS",
		"HEADERS=a=CANARY%0Ab":                           "entry 1",
		"HEADERS=Authorization:CANARY==":                 "entry 1",
		"TIMEOUT=10s":                                    "milliseconds",
		"COMPRESSION=zstd":                               "gzip or none",
		"CERTIFICATE=config.go":                          "no PEM certificate",
		"ENDPOINT=otel.test CLIENT_KEY=key.pem":          "set together",
		"CLIENT_CERTIFICATE=config.go CLIENT_KEY=CANARY": "readable PEM files",
	} {
		t.Run(want, func(t *testing.T) {
			setOTLP(t, env)
			_, err := New(Options{})
			wantError(t, err, want)
		})
	}
}
