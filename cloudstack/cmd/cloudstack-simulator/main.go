// Command cloudstack-simulator serves a simulated CloudStack API on a loopback address.
// It first prints the shell lines that point the provider at it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"regexp"
	"syscall"
	"time"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

// release matches the releases that the simulator imitates, with or without their last numbers.
var release = regexp.MustCompile(`^4\.(1[89]|2[0-3])(\.\d+){0,2}(-\w+)?$`)

const exports = `export CLOUDSTACK_API_URL=http://%s/client/api
export CLOUDSTACK_API_KEY=%s
export CLOUDSTACK_SECRET_KEY=%s
`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "cloudstack-simulator:", err)
		os.Exit(1)
	}
}

// run serves until the context ends.
func run(ctx context.Context, args []string, out io.Writer) error {
	var options simulator.Options
	flags := flag.NewFlagSet("cloudstack-simulator", flag.ExitOnError)
	listen := flags.String("listen", "127.0.0.1:0", "loopback `address` to serve on; port 0 picks a free one")
	flags.DurationVar(&options.Latency, "latency", 0, "delay before every answer, such as 300ms")
	flags.DurationVar(&options.JobDuration, "job-duration", 0, "how long every asynchronous job takes, such as 2s")
	flags.IntVar(&options.PageSize, "page-size", 500, "most `rows` in one page of a list")
	flags.BoolVar(&options.Empty, "empty", false, "start without a zone, as after a new installation")
	flags.StringVar(&options.Version, "version", "", "CloudStack `release` to imitate, 4.18 to 4.23 (default 4.23)")
	if err := flags.Parse(args); err != nil {
		return err
	}
	address, err := net.ResolveTCPAddr("tcp", *listen)
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; see -help", flags.Arg(0))
	case err != nil:
		return fmt.Errorf("-listen: %w", err)
	case !address.IP.IsLoopback():
		return fmt.Errorf("-listen %s is not a loopback address; use 127.0.0.1:PORT", *listen)
	case options.Latency < 0 || options.JobDuration < 0:
		return errors.New("-latency and -job-duration cannot be negative")
	case options.PageSize < 1:
		return errors.New("-page-size must be at least 1")
	case options.Version != "" && !release.MatchString(options.Version):
		return fmt.Errorf("-version %s is not a release from 4.18 to 4.23, such as 4.20 or 4.20.1.0", options.Version)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	cloud := simulator.New(options)
	server := &http.Server{Handler: cloud, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })

	apiKey, secretKey := cloud.AdminKeys()
	if _, err := fmt.Fprintf(out, exports, listener.Addr(), apiKey, secretKey); err != nil {
		return err
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
