//go:build unix

package speed

import (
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
	// cpuLimit is the CPU time at which the system stops one process of a provider.
	cpuLimit = 30 * time.Second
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

// runMeasured runs a provider, and appends to a file its CPU seconds, its peak bytes and whether it was stopped.
func runMeasured(path, provider string) error {
	command := exec.Command(provider) //nolint:gosec // A provider that the benchmark built.
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	failure := command.Run()
	usage := command.ProcessState
	if usage == nil {
		return failure
	}
	cpu := usage.UserTime() + usage.SystemTime()
	peak := usage.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0) //nolint:gosec // The benchmark's own file.
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = fmt.Fprintln(file, cpu.Seconds(), peak, failure != nil && cpu > cpuLimit-time.Second)
	return err
}

// childrenCPU returns the CPU seconds of all the processes that this one has waited for, and of theirs.
func childrenCPU(b *testing.B) float64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
