package main

import "runtime/debug"

// version is what the go command stamps into the binary: the tag of the commit, or else its date and hash.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
