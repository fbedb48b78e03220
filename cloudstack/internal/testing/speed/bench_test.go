//go:build unix

package speed

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const (
	latency = 300 * time.Millisecond
	// usageVariable names the file for the provider's resource usage, and makes this binary its wrapper.
	usageVariable = "SPEED_USAGE_FILE"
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

// runMeasured runs the provider, and appends its CPU seconds and peak bytes to a file.
func runMeasured(path, provider string) error {
	command := exec.Command(provider) //nolint:gosec // The provider that the benchmark built.
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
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
	_, err = fmt.Fprintln(file, (usage.UserTime() + usage.SystemTime()).Seconds(), peak)
	return err
}

func BenchmarkPlan(b *testing.B) {
	for _, fleet := range []struct {
		name     string
		baseline bool
		make     func(*testing.B, *acctest.Cloud) *acctest.Workdir
	}{
		{"500 offerings", true, func(b *testing.B, c *acctest.Cloud) *acctest.Workdir {
			return offerings(b, c, 500, 500)
		}},
		{"5000 offerings", false, func(b *testing.B, c *acctest.Cloud) *acctest.Workdir {
			return offerings(b, c, 5000, 5000)
		}},
		{"5 offerings of 5000", true, func(b *testing.B, c *acctest.Cloud) *acctest.Workdir {
			return offerings(b, c, 5, 5000)
		}},
		{"200 instances with disks", true, func(_ *testing.B, c *acctest.Cloud) *acctest.Workdir {
			return instances(c, 200)
		}},
	} {
		b.Run(fleet.name, func(b *testing.B) {
			cloud := acctest.Simulated(b, simulator.Options{})
			w := fleet.make(b, cloud)
			b.Run("shared reads", func(b *testing.B) { measurePlan(b, cloud, w, "true", "-refresh=true") })
			if fleet.baseline {
				b.Run("shared reads off", func(b *testing.B) { measurePlan(b, cloud, w, "false", "-refresh=true") })
				b.Run("no refresh", func(b *testing.B) { measurePlan(b, cloud, w, "true", "-refresh=false") })
			}
		})
	}
}

// measurePlan times empty plans against a distant cloud. The CLI starts the provider several times in one plan: CPU
// time is their sum, and memory the highest peak.
func measurePlan(b *testing.B, cloud *acctest.Cloud, w *acctest.Workdir, shared, refresh string) {
	var requests atomic.Int64
	distant := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		requests.Add(1)
		time.Sleep(latency)
		cloud.Sim.ServeHTTP(out, in)
	}))
	defer distant.Close()
	self, err := os.Executable()
	require.NoError(b, err)
	w.WrapProvider(fmt.Sprintf(`exec %q "$provider"`, self))
	w.WriteFile("usage", "")
	w.Env = append(w.Env, "CLOUDSTACK_API_URL="+distant.URL+"/client/api", "CLOUDSTACK_SHARED_READS="+shared,
		usageVariable+"="+filepath.Join(w.Dir, "usage"), "GOGC=", "TF_DISABLE_PLUGIN_TLS=") // As users run it.

	for b.Loop() {
		w.NoChanges(refresh)
	}

	var totalCPU, highestPeak float64
	for line := range strings.Lines(acctest.ReadFile(b, w.Dir, "usage")) {
		var cpu, peak float64
		_, err := fmt.Sscan(line, &cpu, &peak)
		require.NoError(b, err)
		totalCPU, highestPeak = totalCPU+cpu, max(highestPeak, peak)
	}
	require.Positive(b, highestPeak)
	plans := float64(b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(b.Elapsed().Seconds()/plans, "wall-s")
	b.ReportMetric(float64(requests.Load())/plans, "requests")
	b.ReportMetric(totalCPU/plans, "provider-cpu-s")
	b.ReportMetric(highestPeak/1e6, "provider-peak-MB")
}
