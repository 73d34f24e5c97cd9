package main

import (
	"strings"
	"testing"
	"time"
)

func TestKeyFileRedactsUnderItsKey(t *testing.T) {
	const secret = "0123456789abcdef"
	key, windowsKey := tempFile(t, "key", secret), tempFile(t, "key", "\ufeff"+secret+"\r\n")
	log := tempFile(t, "private.log", shortLog("plan", logStart, time.Second))
	convert := func(flags ...string) string {
		return tfspan(append([]string{"convert", log, "--join", "deploy"}, flags...)...).want(t, 0).stdout
	}
	whole, plain, keyed := convert(), convert("--redact"), convert("--key-file", key)
	if !strings.Contains(whole, "private") || strings.Contains(plain+keyed, "private") || strings.Contains(keyed, secret) {
		t.Errorf("the unit's name is not hidden, or the key is not:\n%s%s", plain, keyed)
	}
	if keyed == plain || keyed == convert("--key-file", tempFile(t, "key", secret+"0")) {
		t.Error("the key makes no difference")
	}
	if keyed != convert("--redact", "--key-file", windowsKey) || keyed != tfspanWithInput(plain, "convert", "-", "--key-file", key).want(t, 0).stdout {
		t.Error("one key gives two traces")
	}
	tfspan("convert", log, "--key-file", key, "-o", key).want(t, 1, "will not overwrite")
	tfspan("export", log, "--key-file", tempFile(t, "key", "\n")).want(t, 2, "the key file is empty")
}
