package spans

// An Attr is one attribute. Its Value is a string, an int64 or a bool.
type Attr struct {
	Key   string
	Value any
}

// Attrs is a short list of attributes with distinct keys.
type Attrs []Attr

// Get returns the value of key, or nil.
func (a Attrs) Get(key string) any {
	for i := range a {
		if a[i].Key == key {
			return a[i].Value
		}
	}
	return nil
}

// Str returns the string value of key, or "".
func (a Attrs) Str(key string) string {
	v, _ := a.Get(key).(string)
	return v
}

// Int returns the integer value of key, or 0.
func (a Attrs) Int(key string) int64 {
	v, _ := a.Get(key).(int64)
	return v
}

// Bool returns the boolean value of key, or false.
func (a Attrs) Bool(key string) bool {
	v, _ := a.Get(key).(bool)
	return v
}

// SetStr sets key. An empty value means "not known" and sets nothing.
func (a *Attrs) SetStr(key, value string) {
	if value != "" {
		a.set(key, value)
	}
}

// SetInt sets key.
func (a *Attrs) SetInt(key string, value int64) { a.set(key, value) }

// SetBool sets key.
func (a *Attrs) SetBool(key string, value bool) { a.set(key, value) }

func (a *Attrs) set(key string, value any) {
	for i := range *a {
		if (*a)[i].Key == key {
			(*a)[i].Value = value
			return
		}
	}
	*a = append(*a, Attr{key, value})
}
