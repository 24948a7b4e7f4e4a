package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/model"
)

// limit is a flag for which 0 means no limit, and absence the default.
type limit int

func (l *limit) String() string { return strconv.Itoa(max(int(*l), 0)) }

func (l *limit) Type() string { return "int" }

func (l *limit) Set(text string) error {
	value, err := strconv.Atoi(text)
	if err != nil || value < 0 {
		return errors.New("want a whole number, or 0 for no limit")
	}
	*l = limit(cmp.Or(value, stele.Unlimited))
	return nil
}

// addSearchFlags adds the flags of every command that decodes.
func addSearchFlags(cmd *cobra.Command, o *stele.Options) {
	heading(cmd, "Search")
	flags := cmd.Flags()
	flags.StringVar((*string)(&o.Search), "search", string(stele.Guided), "`KIND` of search: guided, or cube for textbook cube pruning")
	flags.Var((*limit)(&o.PopLimit), "pop-limit",
		fmt.Sprintf("search effort, which with cube is the pops for each span; 0 prunes nothing, and suits only tiny inputs (default %d, or %d with --search cube)", stele.DefaultPopLimit, stele.DefaultCubePopLimit))
	flags.Var((*limit)(&o.TableLimit), "table-limit",
		fmt.Sprintf("rules tried for each source side; 0 is all (default: the model's, usually %d)", model.DefaultTableLimit))
	flags.StringVar((*string)(&o.Match), "match", "", "`MODE` of label matching: strict, soft or preference (default: the model's)")
	flags.BoolVar(&o.ExploreLabelings, "explore-labelings", false, "start a cube for each tuple of gap labels of a source side")
	flags.BoolVar(&o.Shuffle, "shuffle", false, "break ties in a random order, drawn from --seed")
	flags.Uint64Var(&o.Seed, "seed", 1, "seed of all that is random")
}
