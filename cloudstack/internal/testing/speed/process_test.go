//go:build unix

package speed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// usageVariable names the file for the provider's resource usage, and makes this binary its wrapper.
	usageVariable = "SPEED_USAGE_FILE"
	// patience is how long one process of a provider may run.
	patience = 30 * time.Second
)

func TestMain(m *testing.M) {
	if path := os.Getenv(usageVariable); path != "" {
		if err := runMeasured(path, os.Args[1]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// runMeasured runs a provider, and appends to a file its CPU seconds, its peak bytes and whether it was too slow.
func runMeasured(path, provider string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	command := exec.CommandContext(ctx, provider) //nolint:gosec // A provider that the benchmark built.
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Run(); err != nil && ctx.Err() == nil {
		return err
	}
	usage := command.ProcessState
	peak := usage.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0) //nolint:gosec // The benchmark's own file.
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = fmt.Fprintln(file, (usage.UserTime() + usage.SystemTime()).Seconds(), peak, ctx.Err() != nil)
	return err
}

// childrenCPU returns the CPU seconds of all the processes that this one has waited for, and of theirs.
func childrenCPU(b *testing.B) float64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
