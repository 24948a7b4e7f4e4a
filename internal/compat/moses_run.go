package compat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/internal/input"
)

// mosesRunSettings are those that ParseMosesRun reads, but that are no part of a model.
const mosesRunSettings = `threads input-file n-best-list n-best-list-file n-best-list-size labeled-n-best-list
	alignment-output-file print-alignment-info print-alignment-info-in-n-best report-segmentation print-id
	start-translation-id show-weights`

// MosesRun is what Moses's command line asks for.
type MosesRun struct {
	*System
	Options stele.Options
	// Threads is 0 for all cores.
	Threads int
	// Cache is the folder for compiled models, if one is given.
	Cache string
	// InputFile, NBestFile and LinksFile are empty unless they are asked for.
	InputFile, NBestFile, LinksFile string
	// ShowWeights asks for AppendWeights in place of any translation.
	ShowWeights bool

	format                    NBestFormat
	firstID, listed           int
	printsID, printsLinks     bool
	printsSpans, linksInNBest bool
}

// ParseMosesRun reads the arguments that Moses takes, and the moses.ini that -f
// names. It also takes -search, -pop-limit and -cache.
func ParseMosesRun(arguments []string) (*MosesRun, error) {
	ini, err := parseMosesFlags(arguments)
	if err != nil {
		return nil, err
	}
	r := &MosesRun{
		System: ini.readSystem(new(files)), ShowWeights: ini.isOn("show-weights"), Cache: ini.value("cache", "").text,
		InputFile: ini.value("input-file", "").text, LinksFile: ini.value("alignment-output-file", "").text,
		firstID: ini.integerAt("start-translation-id", 0, 0), printsID: ini.isOn("print-id"),
		linksInNBest: ini.isOn("print-alignment-info-in-n-best"),
	}
	// Moses's chart decoder takes these two and does nothing.
	r.printsLinks = ini.isOn("print-alignment-info") && r.Config.Phrases != nil
	r.printsSpans = ini.isOn("report-segmentation") && r.Config.Phrases != nil
	if threads := ini.value("threads", "all"); threads.text != "all" {
		r.Threads = ini.integer(threads, 1)
	}
	r.Options = stele.Options{
		Links: r.LinksFile != "" || r.printsLinks || r.linksInNBest, Tree: r.printsSpans,
		Search: stele.Search(ini.value("search", "").text), Input: stele.Input{Segments: true, Lattices: ini.value("inputtype", "0").text == "2"},
	}
	if r.Options.PopLimit = ini.integerAt("pop-limit", 0, 0); r.Options.PopLimit == 0 && ini.find("pop-limit") != nil {
		r.Options.PopLimit = stele.Unlimited
	}
	r.Options.Input.Markup = ini.markup()
	r.readNBest(ini)
	r.listed, r.Options.MBR = r.Options.NBest, r.Config.Search.MBR
	if r.Options.MBR > 0 && r.listed > 0 {
		r.Options.NBest++ // the choice comes first, and may be none of those to list
	}
	r.Ignored = ini.refuseUnread("")
	if err := ini.err(); err != nil {
		return nil, err
	}
	config, err := r.Sources.Describe(r.Config)
	r.format = NBestFormat{decoder: config.Origin.Decoder, config: &config, unlabelled: r.format.unlabelled}
	return r, err
}

// markup is empty if tags are words.
func (ini *mosesINI) markup() input.Policy {
	switch mode := ini.value("xml-input", input.PassThrough); {
	case mode.text != input.PassThrough:
		if err := input.Policy(mode.text).Validate(); err != nil {
			ini.fail(mode.errorf("%v", err))
		}
		return input.Policy(mode.text)
	case ini.value("inputtype", "0").text == "3":
		return input.Ignore // a tree's tags are no words
	}
	return ""
}

func (r *MosesRun) readNBest(ini *mosesINI) {
	r.format.unlabelled = ini.find("labeled-n-best-list") != nil && !ini.isOn("labeled-n-best-list")
	values := ini.values("n-best-list")
	if file := ini.value("n-best-list-file", ""); file.text != "" {
		values = []setting{file, ini.value("n-best-list-size", "")}
	}
	switch header := ini.find("n-best-list"); {
	case len(values) == 2 || len(values) == 3 && values[2].text == "distinct":
		r.NBestFile, r.Options.NBest, r.Options.AllDerivations = values[0].text, ini.integer(values[1], 0), len(values) == 2
	case header != nil:
		ini.fail(header.errorf("n-best-list takes a file, a length and optionally the word distinct"))
	}
}

// numbered returns the result with the id that Moses would give it.
func (r *MosesRun) numbered(result stele.Result) *stele.Result {
	result.ID += r.firstID
	return &result
}

// AppendBest appends the line that Moses writes to standard output.
func (r *MosesRun) AppendBest(out []byte, result *stele.Result) []byte {
	if r.printsID {
		out = append(AppendID(out, r.numbered(*result)), ' ')
	}
	if out = append(out, r.textOf(&result.Hypotheses[0])...); r.printsLinks {
		out = r.format.appendLinks(append(out, " ||| "...), result, &result.Hypotheses[0])
	}
	return append(out, '\n')
}

func (r *MosesRun) textOf(h *stele.Hypothesis) string {
	if r.printsSpans && h.Tree != nil {
		return strings.TrimSuffix(string(appendPhrases(nil, h.Tree)), " ")
	}
	return h.Text
}

// appendPhrases writes each phrase with the first and the last word that it translates.
func appendPhrases(out []byte, t *stele.Tree) []byte {
	for _, element := range t.Target {
		if element.Gap > 0 {
			out = appendPhrases(out, t.Children[element.Gap-1])
		} else {
			out = append(append(out, element.Word...), ' ')
		}
	}
	if len(t.Children) == 0 && t.End > t.Start && len(t.Target) > 0 {
		out = fmt.Appendf(out, "|%d-%d| ", t.Start, t.End-1)
	}
	return out
}

// AppendNBest appends the lines for NBestFile.
func (r *MosesRun) AppendNBest(out []byte, result *stele.Result) []byte {
	format := r.format
	format.withoutLinks = !r.linksInNBest
	listed := r.numbered(*result)
	listed.Hypotheses = slices.Clone(listed.Hypotheses)
	if r.Options.MBR > 0 { // Moses's list is in order of score all the same
		decode.SortByScore(listed.Hypotheses)
		listed.Hypotheses = listed.Hypotheses[:min(len(listed.Hypotheses), max(r.listed, 1))]
	}
	for i := range listed.Hypotheses {
		listed.Hypotheses[i].Text = r.textOf(&listed.Hypotheses[i])
	}
	return format.Append(out, listed)
}

// AppendLinks appends the line for LinksFile.
func (r *MosesRun) AppendLinks(out []byte, result *stele.Result) []byte {
	return append(r.format.appendLinks(out, result, &result.Hypotheses[0]), '\n')
}

// AppendWeights appends the weights of the dense features, as Moses's tuning script asks for them.
func (r *MosesRun) AppendWeights(out []byte) []byte {
	for _, group := range r.shown {
		if group.Features == nil {
			out = append(out, group.Name+" UNTUNEABLE\n"...)
			continue
		}
		out = append(append(out, group.Name...), '=')
		for _, name := range group.Features {
			out = strconv.AppendFloat(append(out, ' '), r.Sources.Weights[name]/mosesScale(r.Sources.LMEntries, name), 'g', peerDigits, 64)
		}
		out = append(out, '\n')
	}
	return out
}
