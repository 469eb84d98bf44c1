CREATE TABLE IF NOT EXISTS products (sku TEXT PRIMARY KEY, name TEXT, origin TEXT, roast TEXT, notes TEXT, cents INTEGER);
CREATE TABLE IF NOT EXISTS reviews (id INTEGER PRIMARY KEY, sku TEXT, rating INTEGER, text TEXT);
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, role TEXT NOT NULL DEFAULT '', flash TEXT NOT NULL DEFAULT '');
CREATE TABLE IF NOT EXISTS cart_items (session TEXT, sku TEXT, qty INTEGER, PRIMARY KEY (session, sku));
CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, name TEXT, address TEXT, country TEXT, cents INTEGER);
CREATE TABLE IF NOT EXISTS order_items (order_id INTEGER, sku TEXT, qty INTEGER, cents INTEGER);
CREATE TABLE IF NOT EXISTS subscribers (email TEXT PRIMARY KEY, name TEXT);
CREATE TABLE IF NOT EXISTS calls (
  id INTEGER PRIMARY KEY, at TEXT DEFAULT CURRENT_TIMESTAMP,
  tool TEXT, agent BOOLEAN, page TEXT, fields TEXT, decision TEXT, confirmation TEXT, outcome TEXT, nanoseconds INTEGER
);

INSERT OR IGNORE INTO products VALUES
  ('yirgacheffe', 'Yirgacheffe', 'Ethiopia', 'light', 'Jasmine, lemon and black tea', 1550),
  ('nyeri', 'Nyeri Peaberry', 'Kenya', 'light', 'Blackcurrant and cane sugar', 1875),
  ('huila', 'Huila', 'Colombia', 'medium', 'Red apple, caramel and cocoa', 1400),
  ('antigua', 'Antigua', 'Guatemala', 'medium', 'Milk chocolate and orange peel', 1450),
  ('gayo', 'Gayo Highlands', 'Sumatra', 'dark', 'Cedar, molasses and spice', 1625),
  ('night-shift', 'Night Shift', 'Brazil', 'dark', 'Dark chocolate and toasted hazelnut', 1200);

INSERT OR IGNORE INTO reviews VALUES
  (1, 'yirgacheffe', 5, 'Sample review: bright and floral as a pour-over.'),
  (2, 'huila', 4, 'Sample review: sweet enough to drink without milk.');
