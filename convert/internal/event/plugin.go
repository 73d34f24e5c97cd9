package event

import (
	"strconv"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/record"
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

// pluginLine decodes a line that a plugin wrote, or that core wrote about one.
func (d *Decoder) pluginLine() {
	rec := &d.rec
	family, binary, _ := strings.Cut(strings.TrimPrefix(rec.Logger, "unmanaged."), ".")
	switch {
	case family != "provider" && family != "provisioner" && family != "plugin" && family != "":
		// In JSON the plugin's own module, such as "sdk.proto", replaces the logger.
		d.pluginOutput("", rec.Text)
	case binary == "stdio":
	case binary != "":
		d.pluginOutput(binary, rec.Text)
	case !d.hostLine(rec.Head()) && rec.Coarse:
		// terraform: aws-provider (internal) 2017/09/05 13:52:37 [DEBUG] …
		if binary, text, ok := strings.Cut(rec.Text, ":"); ok && strings.HasPrefix(binary, "terraform") {
			d.pluginOutput(binary, strings.TrimPrefix(text, " "))
		}
	}
}

// hostLine decodes what go-plugin says of a process, and reports whether the
// line was of that kind.
func (d *Decoder) hostLine(text string) bool {
	e := &Plugin{Pos: d.pos}
	switch {
	case strings.HasPrefix(text, "configuring client automatic mTLS"):
		e.Stage = Preparing
	case d.rec.Coarse && strings.HasPrefix(text, "starting plugin: "):
		d.oldPluginStart(text[len("starting plugin: "):])
		return true
	case strings.HasSuffix(text, ": plugin process exited"):
		d.oldPluginExit(strings.TrimSuffix(text, ": plugin process exited"))
		return true
	// starting plugin: path=.terraform/providers/…/terraform-provider-aws_v6.46.0 args=[…]
	case strings.HasPrefix(text, "starting plugin"):
		e.Stage, e.Binary = Starting, d.launchedBinary(d.field("path"), text+d.field("args"))
	// plugin started: path=.terraform/providers/…/terraform-provider-aws_v6.46.0 pid=11847
	case strings.HasPrefix(text, "plugin started"):
		e.Stage, e.Binary, e.PID = Started, d.binary(d.field("path")), number(d.field("pid"))
	case strings.HasPrefix(text, "using plugin"):
		e.Stage = Serving
	// plugin process exited: path=… pid=11847 error="exit status 2"
	// plugin process exited: plugin=… id=11847
	case strings.HasPrefix(text, "plugin process exited"):
		e.Stage, e.Binary = Exited, d.binary(d.field("path")+d.field("plugin"))
		e.PID, e.Problem = number(d.field("pid")+d.field("id")), d.summary(d.field("error"))
	default:
		return false
	}
	d.emit(e)
	return true
}

// /usr/local/bin/terraform []string{"/usr/local/bin/terraform", "internal-plugin", "provider", "aws"}
func (d *Decoder) oldPluginStart(text string) {
	path, args, _ := strings.Cut(text, " []string{")
	d.emit(&Plugin{Pos: d.pos, Stage: Starting, Binary: d.launchedBinary(path, args)})
}

func (d *Decoder) oldPluginExit(path string) {
	d.emit(&Plugin{Pos: d.pos, Stage: Exited, Binary: d.binary(path)})
}

// launchedBinary also knows the plugins that were built into Terraform, which
// only their arguments tell apart.
func (d *Decoder) launchedBinary(path, args string) Binary {
	_, builtIn, ok := strings.Cut(args, "internal-plugin")
	words := strings.FieldsFunc(builtIn, isOutsideName)
	if ok && len(words) >= 2 {
		path = "terraform-" + words[0] + "-" + words[1]
	}
	return d.binary(path)
}

// binary describes the executable at path. The user's folders are dropped.
//
//	.terraform/providers/registry.terraform.io/hashicorp/aws/5.36.0/linux_amd64/terraform-provider-aws_v5.36.0_x5
func (d *Decoder) binary(path string) Binary {
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	n := len(parts)
	if n == 0 {
		return Binary{}
	}
	name, version := splitBinaryName(parts[n-1])
	b := Binary{Name: d.name(name), Version: d.keep(version), Provisioner: strings.HasPrefix(name, provisionerPrefix)}
	if n >= 6 && versionAt(parts[n-3]) == parts[n-3] && strings.Contains(parts[n-2], "_") {
		if address := strings.Join(parts[n-6:n-3], "/"); isSourceAddress(address) {
			b.Address, b.Version = d.keep(address), d.keep(parts[n-3])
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

// pluginOutput decodes what a plugin wrote. The binary is empty in JSON logs.
func (d *Decoder) pluginOutput(binary, text string) {
	rec := &d.rec
	stage, isBoundary := rpcBoundary(text)
	// Most of a TRACE log is the SDK talking to itself.
	if rec.Level == record.Trace && !isBoundary && strings.IndexByte(text, '\n') < 0 && !strings.Contains(text[:min(len(text), 24)], "HTTP") {
		return
	}
	name, _ := splitBinaryName(binary)
	// aws-provider (internal) 2017/09/05 13:52:37 [DEBUG] …
	if name == "" && binary != "" {
		if builtIn, rest, ok := strings.Cut(text, "-provider (internal) "); ok {
			name, text = providerPrefix+builtIn, rest
		}
	}
	origin := Origin{Plugin: d.name(name)}
	own, structured := rec.OwnTime()
	// A joined fragment has no such field, and a cut record has lost it.
	structured = structured || rec.JSON != "" && strings.Contains(rec.JSON, `"@caller"`) || rec.Cut && strings.Contains(text, "tf_req_id=")
	if structured {
		// The header has the time at which core relayed the line, which can only be later.
		if own != 0 && own < d.pos.Time {
			d.pos.Time = own
		}
		d.rpcLine(&origin, stage)
	}
	d.previousOwn, d.lastOwn[origin] = d.lastOwn[origin], d.pos.Time
	switch stage {
	case RPCReceived: // the request's calls may be logged without its id
		d.lastOwn[Origin{Plugin: origin.Plugin}] = d.pos.Time
	case RPCServed:
		delete(d.lastOwn, origin)
	}
	message, starts := record.StripStdPrefix(text)
	switch {
	case isBoundary:
	case d.httpMessage(origin, message, structured):
	case !structured && d.gather(text, starts):
	// panic: interface conversion: interface {} is nil, not map[string]interface {}
	case strings.HasPrefix(text, "panic: ") || strings.HasPrefix(text, "fatal error: "):
		d.emit(&Plugin{Pos: d.pos, Stage: Panicked, Binary: Binary{Name: origin.Plugin}, Problem: d.summary(text)})
	// Before 0.12 only the plugin says that it is ready.
	case strings.HasPrefix(message, "Plugin address: ") || strings.HasPrefix(message, "plugin: plugin address") || strings.HasPrefix(message, "plugin address") && !d.modern:
		d.emit(&Plugin{Pos: d.pos, Stage: Serving, Binary: Binary{Name: origin.Plugin}})
	}
}

// number reads an integer. Core relays a plugin's numbers through float64, so
// large ones have an exponent.
func number(s string) int {
	f, err := strconv.ParseFloat(s, 64)
	if err != nil || !(f >= 0 && f < 1<<31) {
		return 0
	}
	return int(f)
}
