package binfmt

import "syscall"

// preferHugePages spares random probes most of their page walks, where the kernel obliges.
func preferHugePages(view []byte) { _ = syscall.Madvise(view, syscall.MADV_HUGEPAGE) }
