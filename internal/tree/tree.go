// Package tree reads the annotations of sentences, parse trees and word tags,
// and finds the labels that a tree gives to spans of words.
package tree

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
)

// Limits on one tree.
const (
	MaxDepth = 1000           // of nested nodes
	MaxChain = 20             // of nodes over the same words
	MaxWords = math.MaxUint16 // of leaves
)

// Node is a labelled span: the words from Start up to, but not including, End.
type Node struct {
	Label      int32
	Start, End uint16
}

func (n Node) sameSpan(other Node) bool { return n.Start == other.Start && n.End == other.End }

// Tree lists nodes top-down and left to right: by start, then widest first.
// The tree of a failed parse is empty.
type Tree []Node

// Sort restores the order of the nodes. Those over the same words keep theirs.
func (t Tree) Sort() {
	slices.SortStableFunc(t, func(a, b Node) int {
		if a.Start != b.Start {
			return int(a.Start) - int(b.Start)
		}
		return int(b.End) - int(a.End)
	})
}

// Chains yields each run of nodes over the same words, top-down.
func (t Tree) Chains() iter.Seq[[]Node] {
	return func(yield func([]Node) bool) {
		for start, end := 0, 0; start < len(t); start = end {
			for end < len(t) && t[end].sameSpan(t[start]) {
				end++
			}
			if !yield(t[start:end]) {
				return
			}
		}
	}
}

// Parser reads trees. Its zero value is ready for use, by one goroutine.
type Parser struct {
	// Labels gains the label of every node that is read.
	Labels grammar.Vocabulary
	// IgnoreCase lets leaves differ from words in case, as after truecasing.
	IgnoreCase bool

	nodes   Tree
	open    []int // indices in nodes
	leaves  []string
	escapes *strings.Replacer
}

// Parse reads the tree of a sentence from one line of Penn brackets or Moses
// XML, and checks that its leaves are the words. An artificial root (unnamed, or
// ROOT or TOP with one child) is dropped. A line that is blank, has no leaves or
// holds the bare sentence is a failed parse.
func (p *Parser) Parse(line string, words []string) (Tree, error) {
	p.nodes, p.open, p.leaves = p.nodes[:0], p.open[:0], p.leaves[:0]
	line = strings.Trim(line, textio.Blanks)
	var err error
	switch {
	case strings.Contains(line, "<tree") && strings.Contains(line, "label="):
		err = p.parseXML(line)
	case line == "" || p.isSentence(line, words):
		return nil, nil
	case line[0] == '(':
		err = p.parsePenn(line)
	default:
		err = errors.New(`want a tree such as (NP (DT the) (NN cat)) or <tree label="NP"> the cat </tree>`)
	}
	if err != nil || len(p.leaves) == 0 {
		return nil, err
	}
	if err := p.checkWords(p.leaves, words); err != nil {
		return nil, err
	}
	return p.finish()
}

func (p *Parser) isSentence(line string, words []string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(line, "\t", " "), " ")
	return len(words) > 0 && p.sameWord(first, words[0]) && p.checkWords(textio.Fields(line), words) == nil
}

// unnamed labels a node that finish drops.
const unnamed = -1

func (p *Parser) openNode(label string) error {
	if len(p.open) == MaxDepth {
		return fmt.Errorf("the tree is deeper than the limit of %d levels", MaxDepth)
	}
	node := Node{Label: unnamed, Start: uint16(len(p.leaves))}
	if label != "" {
		node.Label = p.Labels.Add(label)
	}
	p.open = append(p.open, len(p.nodes))
	p.nodes = append(p.nodes, node)
	return nil
}

// closeNode ends the innermost open node at the last leaf, and returns its index.
func (p *Parser) closeNode() int {
	index := p.open[len(p.open)-1]
	p.open = p.open[:len(p.open)-1]
	p.nodes[index].End = uint16(len(p.leaves))
	return index
}

func (p *Parser) addLeaf(word string) error {
	if len(p.leaves) == MaxWords {
		return fmt.Errorf("the sentence is longer than the limit of %d words", MaxWords)
	}
	p.leaves = append(p.leaves, word)
	return nil
}

func (p *Parser) finish() (Tree, error) {
	nodes := slices.DeleteFunc(p.nodes, func(n Node) bool { return n.Label == unnamed || n.Start == n.End })
	if len(nodes) > 1 && nodes[0].sameSpan(nodes[1]) {
		if root := p.Labels.Name(nodes[0].Label); root == "ROOT" || root == "TOP" {
			nodes = nodes[1:]
		}
	}
	for chain := range nodes.Chains() {
		if len(chain) > MaxChain {
			return nil, fmt.Errorf("more nodes lie over the same words than the limit of %d", MaxChain)
		}
	}
	return slices.Clone(nodes), nil
}
