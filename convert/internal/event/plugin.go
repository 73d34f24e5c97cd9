package event

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/shape"
)

const (
	providerPrefix    = "terraform-provider-"
	provisionerPrefix = "terraform-provisioner-"
)

// isOldPluginLine reports whether a record without a logger is a plugin's
// output, as releases before 0.7 relayed it.
//
//	terraform-provider-aws: 2015/05/10 16:31:08 Plugin address: unix /tmp/tf-plugin607435097
func isOldPluginLine(rec *record.Record) bool {
	return rec.Coarse && strings.HasPrefix(rec.Text, "terraform-provi")
}

// pluginLine reads a line that a plugin wrote, or that core wrote about one.
func pluginLine(l *line) Event {
	rec := l.rec
	family, binary, _ := strings.Cut(strings.TrimPrefix(rec.Logger, "unmanaged."), ".")
	switch {
	case family != "provider" && family != "provisioner" && family != "plugin" && family != "":
		// In JSON the plugin's own module, such as "sdk.proto", replaces the logger.
		return relayedLine(l, "", rec.Text)
	case binary == "stdio":
		return nil
	case binary != "":
		return relayedLine(l, binary, rec.Text)
	}
	if e := hostLine(l, rec.Head()); e != nil {
		return e
	}
	// terraform: aws-provider (internal) 2017/09/05 13:52:37 [DEBUG] …
	if binary, text, ok := strings.Cut(rec.Text, ":"); ok && rec.Coarse && strings.HasPrefix(binary, "terraform") {
		return relayedLine(l, binary, strings.TrimPrefix(text, " "))
	}
	return nil
}

// hostLine reads what go-plugin says of a process.
func hostLine(l *line, text string) Event {
	switch {
	case strings.HasPrefix(text, "configuring client automatic mTLS"):
		return &Plugin{Pos: l.Pos, Stage: Preparing}
	case l.rec.Coarse && strings.HasPrefix(text, "starting plugin: "):
		return oldPluginStart(l, text[len("starting plugin: "):])
	case strings.HasSuffix(text, ": plugin process exited"):
		return oldPluginExit(l, strings.TrimSuffix(text, ": plugin process exited"))
	// starting plugin: path=.terraform/providers/…/terraform-provider-aws_v6.46.0 args=[…]
	case strings.HasPrefix(text, "starting plugin"):
		return &Plugin{Pos: l.Pos, Stage: Starting, Binary: launchedBinary(l.names, l.field("path"), text+l.field("args"))}
	// plugin started: path=.terraform/providers/…/terraform-provider-aws_v6.46.0 pid=11847
	case strings.HasPrefix(text, "plugin started"):
		return &Plugin{Pos: l.Pos, Stage: Started, Binary: binaryAt(l.names, l.field("path")), PID: shape.Number(l.field("pid"))}
	case strings.HasPrefix(text, "using plugin"):
		return &Plugin{Pos: l.Pos, Stage: Serving}
	// plugin process exited: path=… pid=11847 error="exit status 2"
	// plugin process exited: plugin=… id=11847
	case strings.HasPrefix(text, "plugin process exited"):
		return &Plugin{
			Pos: l.Pos, Stage: Exited, Binary: binaryAt(l.names, l.field("path")+l.field("plugin")),
			PID: shape.Number(l.field("pid") + l.field("id")), Problem: l.field("error"),
		}
	}
	return nil
}

// /usr/local/bin/terraform []string{"/usr/local/bin/terraform", "internal-plugin", "provider", "aws"}
func oldPluginStart(l *line, text string) Event {
	path, args, _ := strings.Cut(text, " []string{")
	return &Plugin{Pos: l.Pos, Stage: Starting, Binary: launchedBinary(l.names, path, args)}
}

func oldPluginExit(l *line, path string) Event {
	return &Plugin{Pos: l.Pos, Stage: Exited, Binary: binaryAt(l.names, path)}
}

// launchedBinary also knows the plugins that were built into Terraform, which
// only their arguments tell apart.
func launchedBinary(names *names, path, args string) Binary {
	_, builtIn, ok := strings.Cut(args, "internal-plugin")
	words := strings.FieldsFunc(builtIn, shape.IsOutsideName)
	if ok && len(words) >= 2 {
		path = "terraform-" + words[0] + "-" + words[1]
	}
	return binaryAt(names, path)
}

// binaryAt describes the executable at path. The user's folders are dropped.
//
//	.terraform/providers/registry.terraform.io/hashicorp/aws/5.36.0/linux_amd64/terraform-provider-aws_v5.36.0_x5
func binaryAt(names *names, path string) Binary {
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	n := len(parts)
	if n == 0 {
		return Binary{}
	}
	name, version := splitBinaryName(parts[n-1])
	b := Binary{Name: names.name(name), Version: names.keep(version), Provisioner: strings.HasPrefix(name, provisionerPrefix)}
	if n >= 6 && versionAt(parts[n-3]) == parts[n-3] && strings.Contains(parts[n-2], "_") {
		if address := strings.Join(parts[n-6:n-3], "/"); isSourceAddress(address) {
			b.Address, b.Version = names.keep(address), names.keep(parts[n-3])
		}
	}
	return b
}

// splitBinaryName returns no name for Terraform's own binary.
//
//	terraform-provider-aws_v4.45.0_x5.exe
func splitBinaryName(file string) (name, version string) {
	name, version, _ = strings.Cut(strings.TrimSuffix(file, ".exe"), "_")
	if name == "terraform" {
		return "", ""
	}
	return name, versionAt(version)
}

// versionAt returns the version at the start of s, such as "1.6.0-beta1", or "".
func versionAt(s string) string {
	s = strings.TrimPrefix(s, "v")
	n := 0
	for n < len(s) && n < 32 && (shape.IsAlnum(s[n]) || s[n] == '.' || s[n] == '-') {
		n++
	}
	if n == 0 || !shape.IsDigit(s[0]) {
		return ""
	}
	return s[:n]
}
