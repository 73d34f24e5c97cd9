package exporter

import (
	"bytes"
	"slices"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

func TestAGroupIsSavedWhole(t *testing.T) {
	group := spans.Join("estate", sampleTrace(200), sampleTrace(100), sampleTrace(1))
	group.Root.Children[0].Line, group.Root.Children[1].Line, group.Root.Children[2].Line = 1, 2, 3
	var file bytes.Buffer
	if err := Write(&file, group); err != nil {
		t.Fatal(err)
	}
	reversed := slices.Collect(bytes.Lines(file.Bytes()))
	slices.Reverse(reversed)
	for _, saved := range [][]byte{file.Bytes(), bytes.Join(reversed, nil)} {
		var dumps []string
		for trace, err := range Read(bytes.NewReader(saved)) {
			if err != nil {
				t.Fatal(err)
			}
			dumps = append(dumps, trace.Dump())
		}
		if !slices.Equal(dumps, []string{group.Dump()}) {
			t.Errorf("the file holds %d traces, and not just the group", len(dumps))
		}
	}
}

func TestARunOfAGroupCanBeSavedAlone(t *testing.T) {
	run := spans.Join("estate", sampleTrace(2), sampleTrace(1)).Runs()[0]
	var file bytes.Buffer
	if err := Write(&file, run); err != nil {
		t.Fatal(err)
	}
	for trace, err := range Read(&file) {
		if err != nil || trace.Dump() != run.Dump() {
			t.Errorf("the run came back changed: %v", err)
		}
	}
}
