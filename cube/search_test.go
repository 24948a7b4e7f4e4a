package cube_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/cube"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/testkit/synthetic"
	"github.com/stele-mt/stele/internal/textio"
)

// task is a model that is large enough to get beams, with its input.
type task struct {
	model *rules.Weighted
	input []string
}

func newTask(t *testing.T) task {
	files, err := synthetic.Write(t.Context(), t.TempDir(), synthetic.Size{Words: 500, Corpus: 3000, Inputs: 10})
	check.OK(t, err)
	dir := t.TempDir()
	check.OK(t, files.Compile(t.Context(), dir, compile.Options{}))
	return task{oracle.Rules(t, dir), check.Must(textio.ReadLines(files.Input))}
}

// search returns the mean of the best scores, in the LM's units, and the nodes of all the forests.
func (k task) search(t *testing.T, options stele.Options) (score float32, nodes int) {
	var search cube.Search
	for _, line := range k.input {
		check.OK(t, search.Run(t.Context(), oracle.Parsed(k.model, textio.Fields(line), options)))
		score += search.Forest.Nodes[search.Forest.Root].Score / float32(len(k.input))
		nodes += len(search.Forest.Nodes)
	}
	return score, nodes
}

func TestBeamsKeepWhatCubePruningFinds(t *testing.T) {
	k := newTask(t)
	best, allNodes := k.search(t, stele.Options{Search: stele.Cube, PopLimit: 400})
	last, lastNodes := float32(-1e9), 0
	for _, popLimit := range []int{3, stele.DefaultPopLimit} {
		score, nodes := k.search(t, stele.Options{PopLimit: popLimit})
		if score <= last || nodes <= lastNodes {
			t.Errorf("pop limit %d scores %v with %d nodes, after %v with %d", popLimit, score, nodes, last, lastNodes)
		}
		last, lastNodes = score, nodes
	}
	t.Log(best, last, allNodes, lastNodes)
	if best-last > 0.04 || lastNodes > allNodes/4 {
		t.Errorf("the default search scores %v with %d nodes, and cube pruning %v with %d", last, lastNodes, best, allNodes)
	}
}

func TestFlatRuleScoresWidenTheBeams(t *testing.T) {
	k := newTask(t)
	weights := maps.Clone(k.model.Weights.ByName)
	for _, name := range []string{"Direct", "Inverse", "Lexical", "Singleton"} {
		weights[name] /= 10
	}
	flat := check.Must(k.model.Weigh(weights))
	words := textio.Fields(slices.MaxFunc(k.input, func(a, b string) int { return len(a) - len(b) }))
	peaked, even := oracle.Parsed(k.model, words, stele.Options{}).Difficulty(), oracle.Parsed(flat, words, stele.Options{}).Difficulty()
	if even < peaked+1 {
		t.Errorf("the difficulty is %v with peaked scores, and %v with flat ones", peaked, even)
	}
}
