package host

import (
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A patience is how long a refused request is tried again.
type patience struct {
	limit time.Duration
	// argument is what sets the limit, if the user can.
	argument string
}

func patienceOf(d tf.Getter, argument string) patience {
	return patience{time.Duration(tf.Get[int](d, argument)) * time.Second, argument}
}

// retry repeats an attempt while it fails and asks for that.
func (p patience) retry(ctx context.Context, attempt func() (again bool, err error)) error {
	var again bool
	var last error
	_, _ = backoff.Retry(ctx, func() (struct{}, error) {
		if again, last = attempt(); !again {
			return struct{}{}, nil
		}
		return struct{}{}, last
	}, backoff.WithMaxElapsedTime(max(p.limit, time.Nanosecond)))
	if again && last != nil && p.argument != "" && ctx.Err() == nil {
		return fmt.Errorf("%w. The provider tried for %s, which %s sets", last, p.limit, p.argument)
	}
	return last
}
