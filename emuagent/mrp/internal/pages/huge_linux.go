package pages

import "golang.org/x/sys/unix"

// refuseHugePages keeps one written byte from making 2 MiB resident. A kernel without them fails it.
func refuseHugePages(bytes []byte) { _ = unix.Madvise(bytes, unix.MADV_NOHUGEPAGE) }
