// Package bench holds the benchmarks of the trie, the language model, the
// compiler and the decoder. Each runs on a seeded synthetic model of realistic
// size and, if STELE_DATA names a folder with decode-bench in it, on that too:
//
//	go test ./bench -run '^$' -bench .
//
// These figures are of a warm process. Command frontier times fresh ones, side
// by side with other decoders, and command survey times every other job.
package bench
