package simulator

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
)

var imageStoreFamily = family{commands: []command{
	syncCommand("listImageStores", rootAdmin, listImageStores),
	syncCommand("addImageStore", rootAdmin, addImageStore),
	syncCommand("updateImageStore", rootAdmin, updateImageStore).answersAs("updateImageStoreresponse"),
	syncCommand("deleteImageStore", rootAdmin, deleteImageStore),
}}

// An imageStore is secondary storage. The oldest store of a zone holds all of its templates and ISOs.
type imageStore struct {
	record
	name, url, protocol string
	zone                *zone
}

func (s *Server) imageStoreOf(z *zone) *imageStore {
	return first(s, func(store *imageStore) bool { return store.zone == z })
}

func (s *Server) hasImageStore(z *zone) bool { return s.imageStoreOf(z) != nil }

type imageStoreReply struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	placeFields
	URL            string `json:"url"`
	Protocol       string `json:"protocol"`
	Provider       string `json:"providername"`
	Scope          string `json:"scope"`
	ReadOnly       bool   `json:"readonly"`
	HasAnnotations bool   `json:"hasannotations"`
}

var passwordInQuery = regexp.MustCompile(`&?password=[^&]*`)

func (store *imageStore) reply() imageStoreReply {
	return imageStoreReply{
		ID: store.ID, Name: store.name, placeFields: store.zone.place(), Protocol: store.protocol,
		URL: passwordInQuery.ReplaceAllString(store.url, ""), Provider: "NFS", Scope: "ZONE",
	}
}

func listImageStores(c *call, p struct {
	ID   *imageStore
	Zone *zone `param:"zoneid"`
	Name *string
}) (reply, error) {
	rows := narrow(c, p.ID, func(store *imageStore) bool {
		return is(p.Zone, store.zone) && nameIs(p.Name, store.name)
	})
	return page(c, "imagestore", rows, (*imageStore).reply), nil
}

func addImageStore(c *call, p struct {
	Provider string `param:",required"`
	URL      string `param:",max=2048"`
	Zone     *zone  `param:"zoneid"`
	Name     string
}) (reply, error) {
	name := cmp.Or(p.Name, p.URL)
	address, err := url.Parse(p.URL)
	switch {
	case first(c, func(store *imageStore) bool { return sameName(store.name, name) }) != nil:
		return reply{}, invalid("The image store with name %s already exists, try creating with another name", name)
	case p.Zone == nil:
		return reply{}, invalid("Image store provider NFS does not support scope REGION")
	case p.Zone.Removed:
		return reply{}, invalid("Can't find zone by id %d", p.Zone.Num)
	case err != nil || address.Scheme == "":
		return reply{}, internal("Failed to add data store: uri.scheme is null %s, add nfs:// (or cifs://) as a prefix",
			p.URL)
	}
	store := insert(c, &imageStore{name: name, url: p.URL, protocol: address.Scheme, zone: p.Zone})
	return one("imagestore", store.reply()), nil
}

func updateImageStore(_ *call, p struct {
	Store *imageStore `param:"id,required"`
	Name  string      `param:",added=4.20"`
}) (reply, error) {
	p.Store.name = cmp.Or(p.Name, p.Store.name)
	return one("imagestore", p.Store.reply()), nil
}

func deleteImageStore(c *call, p struct {
	Store *imageStore `param:"id,required"`
}) (reply, error) {
	store := p.Store
	if store.Removed {
		return reply{}, invalid("Image store with id %d doesn't exist", store.Num)
	}
	ofTenant := func(t *template) bool { return t.kind == "USER" && slices.Contains(t.zones, store.zone) }
	if c.imageStoreOf(store.zone) == store && first(c, ofTenant) != nil {
		return reply{}, invalid("Cannot delete image store with active Templates backup!")
	}
	store.Removed = true
	return success, nil
}
