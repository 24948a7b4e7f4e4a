package stage

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

// run does a stage that writes text, through a fresh Store as a new process would.
func run(dir, text string) (s *Store, file string, reused bool) {
	s = check.Must(Open(dir))
	file, cost, err := Do(s, check.Must(NewKey("write", text)), func() (string, error) { return s.WriteLines("text", []string{text, ""}) })
	return s, check.Must(file, err), cost.Reused
}

func TestAStageRunsOnceForItsInputs(t *testing.T) {
	dir := t.TempDir()
	for i, c := range []struct {
		text   string
		reused bool
	}{{"a", false}, {"a", true}, {"b", false}, {"a", true}} {
		s, file, reused := run(dir, c.text)
		if lines := check.Must(s.ReadLines(file)); reused != c.reused || !slices.Equal(lines, []string{c.text, ""}) {
			t.Errorf("run %d: reused is %v, and the lines are %q", i, reused, lines)
		}
	}
}

func TestADamagedStageIsRedone(t *testing.T) {
	for name, damage := range map[string]func(file, record string) error{
		"missing file":     func(file, _ string) error { return os.Remove(file) },
		"changed file":     func(file, _ string) error { return os.WriteFile(file, []byte("b\n\n"), 0o666) },
		"truncated record": func(_, record string) error { return os.Truncate(record, 20) },
	} {
		dir := t.TempDir()
		s, file, _ := run(dir, "a")
		check.OK(t, damage(s.Path(file), s.Path(check.Must(NewKey("write", "a")).record())))
		if _, _, reused := run(dir, "a"); reused || check.Must(s.ReadLines(file))[0] != "a" {
			t.Errorf("%s: the stage is not redone", name)
		}
	}
}

func TestAFailedStageIsNotKept(t *testing.T) {
	s, key, failure := check.Must(Open(t.TempDir())), check.Must(NewKey("fail")), errors.New("no")
	if _, _, err := Do(s, key, func() (int, error) { return 1, failure }); !errors.Is(err, failure) {
		t.Fatal(err)
	}
	if _, _, found := Find[int](s, key); found {
		t.Error("it is found")
	}
}

func TestKeys(t *testing.T) {
	type before struct{ A int }
	type after struct {
		A     int
		B     bool
		Inner struct{ C []string }
	}
	if check.Must(NewKey("s", before{1})) != check.Must(NewKey("s", after{A: 1})) {
		t.Error("a new setting that is zero changes the key")
	}
	seen := map[Key]bool{}
	for _, inputs := range [][]any{{before{1}}, {before{2}}, {after{A: 1, B: true}}, {"a", ""}, {"", "a"}, {uint64(1<<63 + 1)}, {uint64(1 << 63)}} {
		key := check.Must(NewKey("s", inputs...))
		if seen[key] {
			t.Errorf("%v has the key of other inputs", inputs)
		}
		seen[key] = true
	}
}

func TestFingerprintsRefuseAFolder(t *testing.T) {
	dir := t.TempDir()
	if _, err := check.Must(Open(dir)).Fingerprints(dir); err == nil || !strings.Contains(err.Error(), "is not a file") {
		t.Error(err)
	}
}
