package simulator

import (
	"net/url"
	"slices"
)

var objectStorageFamily = family{
	commands: []command{
		syncCommand("addObjectStoragePool", rootAdmin, addObjectStoragePool).addedIn("4.19"),
		syncCommand("updateObjectStoragePool", rootAdmin, updateObjectStoragePool).
			answersAs("updateObjectStoragePool").addedIn("4.19"),
		syncCommand("deleteObjectStoragePool", rootAdmin, deleteObjectStoragePool).addedIn("4.19"),
		syncCommand("listObjectStoragePools", anyone, listObjectStoragePools).addedIn("4.19"),
		asyncCommand("createBucket", anyone, createBucket).javaClass("user.bucket.CreateBucketCmd").addedIn("4.19"),
		syncCommand("updateBucket", anyone, updateBucket).addedIn("4.19"),
		syncCommand("deleteBucket", anyone, deleteBucket).addedIn("4.19"),
		syncCommand("listBuckets", anyone, listBuckets).addedIn("4.19"),
	},
	// There is no cleanUp: the server leaves the buckets of a deleted account where they are.
	usage: func(s *Server, a *account, total *amounts) {
		for _, b := range ownedRows[*bucket](s, a) {
			total[resourceBucket]++
			total[resourceObjectStorage] += int64(b.quota)
		}
	},
}

// The providers of object stores. The simulator connects to none of them, and takes any URL as reachable.
const (
	storeMinIO     = "MinIO"
	storeCeph      = "Ceph"
	storeCloudian  = "Cloudian HyperStore"
	storeSimulator = "Simulator"
)

type objectStore struct {
	record
	name, url, provider string
	// size is in GiB, and 0 for no limit.
	size int64
}

type objectStoreReply struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	URL       string `json:"url,omitempty"`
	Provider  string `json:"providername"`
	Total     int64  `json:"storagetotal,omitempty"`
	Allocated *int64 `json:"storageallocated,omitempty"`
	Used      *int64 `json:"storageused,omitempty"`
}

func (o *objectStore) briefReply() reply {
	return one("objectstore", objectStoreReply{ID: o.ID, Name: o.name, Provider: o.provider})
}

func (s *Server) bucketsIn(o *objectStore) []*bucket {
	return where(s, func(b *bucket) bool { return b.store == o })
}

// allocatedIn returns the sum of the quotas of a store's finished buckets, in GiB.
func (s *Server) allocatedIn(o *objectStore) (total int64) {
	for _, b := range s.bucketsIn(o) {
		if b.created {
			total += int64(b.quota)
		}
	}
	return total
}

func isHTTPURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != ""
}

func addObjectStoragePool(c *call, p struct {
	Name, Provider string `param:",required"`
	URL            string `param:",required,max=2048"`
	Details        paramMap
	Size           int64 `param:",added=4.21"`
}) (reply, error) {
	hasSecret := slices.ContainsFunc(p.Details,
		func(entry map[string]string) bool { return entry["key"] == "secretkey" })
	switch {
	case !slices.Contains([]string{storeMinIO, storeCeph, storeCloudian, storeSimulator}, p.Provider):
		return reply{}, failure(codeInternal, "can't find object store provider: %s", p.Provider)
	case first(c, func(o *objectStore) bool { return sameName(o.name, p.Name) }) != nil:
		return reply{}, failure(codeInternal,
			"The object store with name %s already exists, try creating with another name", p.Name)
	case !isHTTPURL(p.URL):
		return reply{}, failure(codeInternal, "Unsupported scheme for url: %s", p.URL)
	case first(c, func(o *objectStore) bool { return sameName(o.url, p.URL) }) != nil:
		return reply{}, failure(codeInternal, "The object store with url %s already exists", p.URL)
	case p.Provider != storeSimulator && !hasSecret:
		return reply{}, failure(codeInternal, "Failed to add object store: %s credentials are missing", p.Provider)
	}
	return insert(c, &objectStore{name: p.Name, url: p.URL, provider: p.Provider, size: p.Size}).briefReply(), nil
}

func updateObjectStoragePool(_ *call, p struct {
	Store     *objectStore `param:"id,required"`
	Name, URL *string
	Size      *int64 `param:",added=4.21"`
}) (reply, error) {
	switch {
	case p.Store.Removed:
		return reply{}, failure(codeInvalid, "Unable to find object store with ID: %d", p.Store.Num)
	case p.URL != nil && !isHTTPURL(*p.URL):
		return reply{}, invalid("%s is not a valid URL", *p.URL)
	}
	assign(&p.Store.name, p.Name)
	assign(&p.Store.url, p.URL)
	assign(&p.Store.size, p.Size)
	return p.Store.briefReply(), nil
}

func deleteObjectStoragePool(c *call, p struct {
	Store *objectStore `param:"id,required"`
}) (reply, error) {
	switch {
	case p.Store.Removed:
		return reply{}, invalid("Object store with id %d doesn't exist", p.Store.Num)
	case len(c.bucketsIn(p.Store)) > 0:
		return reply{}, invalid("Cannot delete object store with buckets")
	}
	p.Store.Removed = true
	return success, nil
}

func listObjectStoragePools(c *call, p struct {
	ID             *objectStore
	Name, Provider *string
	Keyword        string
}) (reply, error) {
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(o *objectStore) bool {
		return nameIs(p.Name, o.name) && nameIs(p.Provider, o.provider) && keyword(o.name, o.provider)
	})
	return page(c, "objectstore", rows, func(o *objectStore) objectStoreReply {
		used := int64(0)
		for _, b := range c.bucketsIn(o) {
			used += b.measured
		}
		return objectStoreReply{
			o.ID, o.name, o.url, o.provider, o.size * gibibyte, new(c.allocatedIn(o) * gibibyte), &used,
		}
	}), nil
}
