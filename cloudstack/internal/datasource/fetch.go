package datasource

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A question identifies the requests behind a list of candidates, so that the look-ups of a plan can share it.
type question[T any] struct {
	source *Source[T]
	params string
}

// candidates returns the rows that the server gives for a narrowing. It may return more: once many look-ups have each
// asked for another name, the whole list serves the rest.
func (s *search[T]) candidates(ctx context.Context, narrowing api.Params) ([]candidate[T], error) {
	var lists []api.Params
	if s.source.Lists != nil {
		lists = s.source.Lists(s.d)
	}
	params, kind, fetched := narrowing.With(s.owner).With(s.scope), s.source.Kind, false
	key := question[T]{s.source, fmt.Sprintf("%q %q", params, lists)}
	found, err := api.Share(ctx, s.client, key, func() ([]candidate[T], error) {
		fetched = true
		onlyByName := len(narrowing) == 1 && narrowing[kind.Names.Param] != "" && len(lists) == 0
		if onlyByName && kind.WorthListing(ctx, s.client, s.owner.With(s.scope)) {
			return s.candidates(ctx, nil)
		}
		rows, err := s.fetch(ctx, params, lists)
		if err != nil {
			return nil, err
		}
		return s.flatten(rows)
	})
	*s.reused = *s.reused || !fetched
	return found, err
}

func (s *search[T]) fetch(ctx context.Context, params api.Params, lists []api.Params) (rows []*T, err error) {
	if len(lists) == 0 {
		return s.source.Kind.List(ctx, s.client, params)
	}
	for _, list := range lists {
		more, err := api.ListerOf[T](s.source.Kind.With(params.With(list))).List(ctx, s.client, nil)
		if err != nil {
			return nil, err
		}
		for _, row := range more {
			if s.source.KeepFrom == nil || s.source.KeepFrom(list, row) {
				rows = append(rows, row)
			}
		}
	}
	return rows, nil
}

func (s *search[T]) flatten(rows []*T) ([]candidate[T], error) {
	candidates := make([]candidate[T], len(rows))
	for i, row := range rows {
		if s.source.Verify != nil {
			if err := s.source.Verify(row); err != nil {
				return nil, err
			}
		}
		candidates[i] = s.candidate(row)
	}
	return candidates, nil
}

// tagNarrowing returns the parameters that ask for one of the tags that a match must have. One is enough, because the
// server lists the objects that have any of the tags that it is given.
func (s *search[T]) tagNarrowing() api.Params {
	if option := s.source.Options["tags"]; option == nil || option.Type != schema.TypeMap {
		return api.Params{}
	}
	wanted := tf.ConfigOf(s.d).StringMap("tags")
	for _, c := range s.conditions {
		if NormalName(c.name) == "tags" && c.exactOnly && strings.Count(c.literal, "=") == 1 {
			key, value, _ := strings.Cut(c.literal, "=")
			wanted[key] = value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if sendable(key) && sendable(wanted[key]) {
			return api.Params{"tags[0].key": key, "tags[0].value": wanted[key]}
		}
	}
	return api.Params{}
}
