package driver

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"heddle/internal/driver/host"
)

// Interruptible runs work with a context that a terminating signal cancels.
// Once work has cleaned up, the process dies of that signal, as make and shells expect.
func Interruptible(work func(context.Context) error) error {
	signals := make(chan os.Signal, 1)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	job := start(func() (struct{}, error) { return struct{}{}, work(ctx) })
	select {
	case <-job.done:
		return job.err
	case sig := <-signals:
		cancel()
		// Work that is blocked reading a terminal never notices, and has nothing to clean up.
		select {
		case <-job.done:
		case <-time.After(2 * host.KillDelay):
		}
		signal.Reset()
		number := sig.(syscall.Signal)
		if err := syscall.Kill(os.Getpid(), number); err == nil {
			time.Sleep(time.Second) // Another thread may take the signal.
		}
		return &host.ExitError{Status: 128 + int(number)}
	}
}
