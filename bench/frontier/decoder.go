package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// decoder is a program with one of its searches.
type decoder string

// program returns the usual name of the decoder's program, or "" if there is no such decoder.
func (d decoder) program() string {
	switch d {
	case "stele", "stele-cube":
		return "stele"
	case "moses", "moses-incremental":
		return "moses"
	case "moses2", "cdec":
		return string(d)
	}
	return ""
}

func (d decoder) isStele() bool { return d.program() == "stele" }

func (d decoder) isMoses() bool { return strings.HasPrefix(string(d), "moses") }

// rounding returns how far a printed score may lie from the true one. Stele's are sums of 64-bit
// numbers. The others print six digits of a 32-bit sum, and Moses at most three decimals.
func (d decoder) rounding(score float64) float64 {
	switch {
	case d.isStele():
		return 1e-7 * math.Abs(score)
	case d.program() == "moses":
		return 1e-5*math.Abs(score) + 5e-4
	}
	return 1e-5 * math.Abs(score)
}

// mosesList is the file that Moses writes its n-best lists to.
const mosesList = "moses.nbest"

// arguments returns the command line of a run on one thread.
func (r *run) arguments(model string) []string {
	var line string
	switch d := r.Decoder; {
	case d.isStele():
		search := map[decoder]string{"stele": "guided", "stele-cube": "cube"}[d]
		return append(strings.Fields(fmt.Sprintf("decode --threads 1 --search %s --pop-limit %d --nbest %d", search, r.PopLimit, r.NBest)), model)
	case d.isMoses():
		line = fmt.Sprintf("-f %s -threads 1 -output-hypo-score -cube-pruning-pop-limit %d", mosesINI, r.PopLimit)
		line += map[decoder]string{"moses": " -v 0", "moses-incremental": " -v 0 -search-algorithm 5"}[d]
		if r.NBest > 1 {
			line += fmt.Sprintf(" -n-best-list %s %d distinct", mosesList, r.NBest)
		}
	default:
		if line = fmt.Sprintf("-c cdec.ini --quiet -K %d -k %d", r.PopLimit, r.NBest); r.NBest > 1 {
			line += " --unique_k_best"
		}
	}
	return strings.Fields(line)
}

// list is a decoder's output for one sentence.
type list struct {
	Best   string
	Scores []float64 // of its distinct translations, best first
}

// readLists reads n-best lines or, if scored, a score and a translation for each sentence.
func readLists(path string, sentences int, scored bool, offset float64) ([]list, error) {
	lines, err := textio.OpenLines(path)
	if err != nil {
		return nil, err
	}
	defer lines.Close()
	type translation struct {
		id   int
		text string
	}
	lists, seen := make([]list, sentences), map[translation]bool{}
	for lines.Next() {
		fields := strings.Split(lines.Text(), "|||")
		if scored {
			score, text, _ := strings.Cut(strings.TrimSpace(lines.Text()), " ")
			fields = []string{strconv.Itoa(lines.Number() - 1), text, "", score}
		}
		if len(fields) < 4 {
			return nil, lines.Errorf("expected id ||| translation ||| features ||| score")
		}
		id, idErr := strconv.Atoi(strings.TrimSpace(fields[0]))
		score, scoreErr := strconv.ParseFloat(strings.TrimSpace(fields[3]), 64)
		if idErr != nil || scoreErr != nil || id < 0 || id >= sentences {
			return nil, lines.Errorf("expected the number of a sentence and a score")
		}
		// Moses's incremental search repeats translations even when asked not to.
		if t := (translation{id, strings.Join(textio.Fields(fields[1]), " ")}); !seen[t] {
			if seen[t] = true; len(lists[id].Scores) == 0 {
				lists[id].Best = t.text
			}
			lists[id].Scores = append(lists[id].Scores, score+offset)
		}
	}
	for id, l := range lists {
		if len(l.Scores) == 0 && lines.Err() == nil {
			return nil, fmt.Errorf("%s has no translation of line %d", path, id+1)
		}
	}
	return lists, lines.Err()
}
