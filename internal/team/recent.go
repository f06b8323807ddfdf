package team

import "sync"

// recent remembers between size and twice as many of the values last used. Keys address content,
// so a value is never out of date.
type recent[T any] struct {
	size       int
	mutex      sync.Mutex
	young, old map[string]T
}

func (c *recent[T]) get(key string, load func() (T, error)) (value T, err error) {
	c.mutex.Lock()
	value, found := c.young[key]
	if !found {
		value, found = c.old[key]
	}
	c.mutex.Unlock()
	if !found {
		if value, err = load(); err != nil {
			return value, err
		}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.young == nil || len(c.young) >= c.size {
		c.young, c.old = map[string]T{}, c.young
	}
	c.young[key] = value
	return value, nil
}
