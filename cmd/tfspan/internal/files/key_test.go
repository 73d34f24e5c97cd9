package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestReadKey(t *testing.T) {
	const key, raw = "correct horse\nbattery staple", "\x1f\x8b\x00\xff0123456789ab\xc3"
	windows := strings.ReplaceAll(key+"\n", "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	path := filepath.Join(t.TempDir(), "key")
	for _, test := range []struct{ content, want, wantErr string }{
		{content: key, want: key},
		{content: key + "\n", want: key},
		{content: windows, want: key},
		{content: "\ufeff" + windows, want: key},
		{content: utf16, want: key},
		{content: raw, want: raw},
		{content: "", wantErr: "empty"},
		{content: " \r\n", wantErr: "empty"},
		{content: "horse          \r\n", wantErr: "too short"},
		{content: strings.Repeat("horse", 2000), wantErr: "at most 8 KiB"},
	} {
		if err := os.WriteFile(path, []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := ReadKey(path)
		if string(got) != test.want || (err == nil) != (test.wantErr == "") {
			t.Errorf("%.40q: got %q, %v", test.content, got, err)
		}
		if err != nil && (!strings.Contains(err.Error(), test.wantErr) || strings.Contains(err.Error(), "horse")) {
			t.Errorf("%.40q: got %v, want %q and nothing of the key", test.content, err, test.wantErr)
		}
	}
	if _, err := ReadKey(path + ".missing"); err == nil || !strings.HasPrefix(err.Error(), path+".missing: ") {
		t.Errorf("a missing file gave %v", err)
	}
}
