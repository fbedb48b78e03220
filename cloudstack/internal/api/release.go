package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
)

// Release is a release of CloudStack, such as "4.21" or "4.19.1".
type Release string

// Before reports whether r is older than other. A part that is left out counts as 0.
func (r Release) Before(other Release) bool {
	a, b := r.numbers(), other.numbers()
	return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1]), cmp.Compare(a[2], b[2])) < 0
}

func (r Release) numbers() (n [3]int) {
	_, _ = fmt.Sscanf(string(r), "%d.%d.%d", &n[0], &n[1], &n[2])
	return n
}

// releaseMarks are the fields of listCapabilities that tell a release where the operator hides the version.
type releaseMarks struct {
	Version  Release         `json:"cloudstackversion"`
	Since422 json.RawMessage `json:"additionalconfigenabled"`
	Since423 json.RawMessage `json:"snapshotshowchainsize"`
}

// Release returns the server's release. It asks once per run.
func (c *Client) Release(ctx context.Context) (Release, error) {
	marks, err := capabilities[releaseMarks](ctx, c)
	switch {
	case err != nil:
		return "", err
	case marks.Version != "":
		return marks.Version, nil
	case marks.Since423 != nil:
		return "4.23", nil
	case marks.Since422 != nil:
		return "4.22", nil
	}
	return "4.21", nil // The first release that can hide its version.
}

// AtLeast reports whether the server has this release or a later one.
func (c *Client) AtLeast(ctx context.Context, wanted Release) (bool, error) {
	release, err := c.Release(ctx)
	return err == nil && !release.Before(wanted), err
}

// HasWritten reports whether the server has accepted a write from this client, which means that an apply is running.
func (c *Client) HasWritten() bool { return c.written.Load() }
