package fetch

import "context"

// Download gets a file that is in no registry, with the user's proxy, a progress
// bar under that title, and retries. The caller checks its hash, and keeps it.
func (f *Fetcher) Download(ctx context.Context, address, title string) ([]byte, error) {
	way, err := f.route(access{})
	if err != nil {
		return nil, err
	}
	data, _, err := way.get(ctx, address, title)
	return data, err
}
