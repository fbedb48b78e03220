//go:build unix

package speed

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

var (
	baselineBinary = flag.String("baseline", "", "`binary` of an earlier provider, which runs every job too")
	emptyBinary    = flag.String("empty", "", "`binary` of cloudstack-empty, which shows what the SDK and the CLI cost")
)

// A job is one run of the CLI, by default a plan, in a directory that prepare makes.
type job struct {
	name    string
	prepare func(*testing.B, *acctest.Cloud) *acctest.Workdir
	args    []string
	latency time.Duration
	// withEmpty marks a job that the empty provider can do too.
	withEmpty bool
}

func jobs() []job {
	type preparation = func(*testing.B, *acctest.Cloud) *acctest.Workdir
	sized := func(prepare func(*acctest.Cloud, int) *acctest.Workdir, count int) preparation {
		return func(_ *testing.B, c *acctest.Cloud) *acctest.Workdir { return prepare(c, count) }
	}
	among := func(prepare func(*acctest.Cloud, int, int) *acctest.Workdir, count, total int) preparation {
		return func(_ *testing.B, c *acctest.Cloud) *acctest.Workdir { return prepare(c, count, total) }
	}
	managing := func(count int) preparation {
		return func(b *testing.B, c *acctest.Cloud) *acctest.Workdir { return offerings(b, c, count, count) }
	}
	all := []job{
		{name: "1 offering", prepare: managing(1), withEmpty: true},
		{name: "500 offerings at 300 ms", prepare: managing(500), latency: 300 * time.Millisecond, withEmpty: true},
		{name: "500 offerings unrefreshed", prepare: managing(500), args: []string{"-refresh=false"}, withEmpty: true},
		{name: "200 accounts with 3 limits", prepare: sized(accounts, 200)},
		{name: "200 look-ups among 2000 offerings", prepare: among(offeringLookUps, 200, 2000)},
		{name: "20 look-ups by tag among 2000 instances", prepare: among(tagLookUps, 20, 2000)},
		{name: "200 look-ups of one template", prepare: sized(templateLookUps, 200)},
	}
	lists := map[string]func(*acctest.Cloud, int) *acctest.Workdir{
		"firewall": firewall, "ACL": aclRuleset, "security group": securityGroup,
	}
	for _, noun := range slices.Sorted(maps.Keys(lists)) {
		for _, blocks := range []int{50, 500} {
			name := fmt.Sprintf("1 of %d %s blocks changed", blocks, noun)
			all = append(all, job{name: name, prepare: sized(lists[noun], blocks), args: changedRule, withEmpty: true})
		}
	}
	return all
}

// providers returns the names and the binaries of the providers to compare. This one's binary is "".
func providers(withEmpty bool) [][2]string {
	all := [][2]string{{"current", ""}}
	if *baselineBinary != "" {
		all = append(all, [2]string{"baseline", *baselineBinary})
	}
	if *emptyBinary != "" && withEmpty {
		all = append(all, [2]string{"empty", *emptyBinary})
	}
	return all
}

func BenchmarkPlan(b *testing.B) {
	for _, j := range jobs() {
		b.Run(j.name, func(b *testing.B) {
			cloud := acctest.Simulated(b, simulator.Options{})
			w := j.prepare(b, cloud)
			for _, p := range providers(j.withEmpty) {
				b.Run(p[0], func(b *testing.B) {
					measure(b, cloud, w, p[1], j.latency, append([]string{"plan"}, j.args...)...)
				})
			}
		})
	}
}

// Each provider builds a fleet of its own, since an apply can be done only once.
func BenchmarkFleetOf198(b *testing.B) {
	for _, p := range providers(false) {
		b.Run(p[0], func(b *testing.B) {
			cloud := acctest.Simulated(b, simulator.Options{})
			// The starting inventory has too few public addresses for the fleet and the system VMs.
			cloud.Do("createVlanIpRange", api.Params{
				"zoneid": cloud.Zone().ID(), "forvirtualnetwork": "true", "vlan": "50", "gateway": "192.168.2.1",
				"netmask": "255.255.255.0", "startip": "192.168.2.201", "endip": "192.168.2.250",
			})
			w := instances(cloud, 198)
			b.Run("apply", func(b *testing.B) { measure(b, cloud, w, p[1], 0, "apply", "-auto-approve") })
			b.Run("plan", func(b *testing.B) { measure(b, cloud, w, p[1], 0, "plan", "-detailed-exitcode") })
		})
	}
}

// measure runs the CLI with a provider's binary. The CLI starts the provider several times in one run: CPU time is
// their sum, and memory the highest peak.
func measure(
	b *testing.B, cloud *acctest.Cloud, w *acctest.Workdir, binary string, latency time.Duration, args ...string,
) {
	var requests, fetched atomic.Int64
	distant := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		time.Sleep(latency)
		cloud.Sim.ServeHTTP(out, in)
		var length int64
		_, _ = fmt.Sscan(out.Header().Get("Content-Length"), &length) // The simulator always sends it.
		requests.Add(1)
		fetched.Add(length)
	}))
	defer distant.Close()
	self, err := os.Executable()
	require.NoError(b, err)
	w.WrapProvider(fmt.Sprintf(`ulimit -t %.0f; other=%q; exec %q "${other:-$provider}"`,
		cpuLimit.Seconds(), binary, self))
	w.WriteFile("usage", "")
	// The last three settings are as users have them.
	w.Env = append(w.Env, "CLOUDSTACK_API_URL="+distant.URL+"/client/api",
		usageVariable+"="+filepath.Join(w.Dir, "usage"), "GOGC=", "GOMEMLIMIT=", "TF_DISABLE_PLUGIN_TLS=")

	var output string
	before := childrenCPU(b)
	for b.Loop() {
		output, err = w.Run(args...)
	}

	var totalCPU, highestPeak float64
	for line := range strings.Lines(acctest.ReadFile(b, w.Dir, "usage")) {
		var cpu, peak float64
		var stopped bool
		_, malformed := fmt.Sscan(line, &cpu, &peak, &stopped)
		require.NoError(b, malformed)
		totalCPU, highestPeak = totalCPU+cpu, max(highestPeak, peak)
		if stopped {
			b.ReportMetric(cpuLimit.Seconds(), "STOPPED-AT-cpu-s")
			err = nil
		}
	}
	_, reason, _ := strings.Cut(output, "Error: ")
	require.NoErrorf(b, err, "%.2000s", reason)
	runs := float64(b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(b.Elapsed().Seconds()/runs, "wall-s")
	b.ReportMetric(float64(requests.Load())/runs, "requests")
	b.ReportMetric(float64(fetched.Load())/runs/(1<<20), "fetched-MiB")
	b.ReportMetric((childrenCPU(b)-before-totalCPU)/runs, "cli-cpu-s")
	b.ReportMetric(totalCPU/runs, "provider-cpu-s")
	b.ReportMetric(highestPeak/(1<<20), "provider-peak-MiB")
}
