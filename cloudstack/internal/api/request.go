package api

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"
)

// Params are request parameters under their literal wire names, such as "details[0].memory".
type Params map[string]string

// With returns a copy of p with more added.
func (p Params) With(more Params) Params {
	merged := make(Params, len(p)+len(more))
	maps.Copy(merged, p)
	maps.Copy(merged, more)
	return merged
}

// WithoutEmpty returns the parameters that have a value.
func WithoutEmpty(params Params) Params {
	given := params.With(nil)
	maps.DeleteFunc(given, func(_, value string) bool { return value == "" })
	return given
}

// Request is one command with its parameters, not yet signed.
type Request struct {
	command string
	params  Params
	err     error

	// read is set by [List] and [Query]. Every other request counts as a write, whatever its name.
	read, repeatable bool
	// changes holds the list commands whose remembered answers this write makes stale.
	changes []string
	since   Release
	// countsDeleted is set if the reply may count a row that it does not hold.
	countsDeleted bool
}

// SDK makes cloudstack-go's parameter structs and names its methods for [Build]. It never sends anything.
var SDK = cloudstack.NewClient("http://unsent.invalid", "", "", true,
	cloudstack.WithHTTPClient(&http.Client{Transport: formCatcher{}}))

// Build turns a method of [SDK] and its parameters into a request:
//
//	api.Build(api.SDK.Zone.DeleteZone, api.SDK.Zone.NewDeleteZoneParams(id))
//
// cloudstack-go misspells some map parameters (userdatadetails, externaldetails, datadisksdetails) and lacks newer
// ones. Add those with [Request.With].
func Build[P, R any](method func(*P) (R, error), params *P) Request {
	_, err := method(params)
	var form caughtForm
	if !errors.As(err, &form) {
		return Request{err: fmt.Errorf("encoding %T: the method is not one of api.SDK", params)}
	}
	r := Request{command: url.Values(form).Get("command"), params: Params{}}
	for name, values := range form {
		r.params[name] = values[0]
	}
	for _, name := range []string{"command", "apiKey", "response", "signature", "signatureversion", "expires"} {
		delete(r.params, name)
	}
	return r
}

// Command is a request for what cloudstack-go has no parameters for.
func Command(name string, params Params) Request {
	return Request{command: name, params: params}
}

// With returns a copy of the request with more parameters.
func (r Request) With(more Params) Request {
	r.params = r.params.With(more)
	return r
}

// Repeatable marks a synchronous write that does no more when it runs twice, so it is sent again if its reply is lost.
// The steps that finish a create need this: an error there would have the new object replaced.
func (r Request) Repeatable() Request {
	r.repeatable = true
	return r
}

func (r Request) safeToRepeat() bool { return r.repeatable || r.read }

func (r Request) asRead() Request {
	r.read = true
	return r
}

// Changes declares kinds of object that a write makes, renames or deletes, so that [Lister.ListOnce] asks for them
// again. The kind of a [Creation] and that given to [Changing] need not be named.
func (r Request) Changes(kinds ...Kind) Request {
	r.changes = slices.Clone(r.changes)
	for _, kind := range kinds {
		r.changes = append(r.changes, kind.Command)
	}
	return r
}

func (r Request) names() []string { return slices.Sorted(maps.Keys(r.params)) }

// identity is equal for requests that ask the same thing.
func (r Request) identity() string { return r.command + "?" + encode(r.params, url.QueryEscape) }

// formCatcher hands the encoded form back as an error, since cloudstack-go keeps its encoder private.
type formCatcher struct{}

type caughtForm url.Values

func (caughtForm) Error() string { return "not sent" }

func (formCatcher) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := r.ParseForm(); err != nil {
		return nil, err
	}
	return nil, caughtForm(r.Form)
}
