-- A ledger as version 1 stored it. Never change this file: write an upgrade.
BEGIN TRANSACTION;
CREATE TABLE bills (
	id INTEGER NOT NULL,
	"key" VARCHAR NOT NULL,
	supplier_key VARCHAR NOT NULL,
	order_key VARCHAR NOT NULL,
	supplier VARCHAR NOT NULL,
	number VARCHAR,
	kind VARCHAR NOT NULL,
	issue_date DATE,
	currency VARCHAR,
	net VARCHAR,
	tax VARCHAR,
	total VARCHAR NOT NULL,
	amount_due VARCHAR,
	order_reference VARCHAR,
	supplier_vat_id VARCHAR,
	iban VARCHAR,
	lines JSON NOT NULL,
	owed VARCHAR,
	PRIMARY KEY (id),
	UNIQUE ("key")
);
INSERT INTO "bills" VALUES(1,'ollerbachoptik/007a/2026-03-09/14.7/EUR','ollerbachoptik','po1','Öllerbach Optik GmbH','007/A','invoice','2026-03-09','EUR','12.35','2.35','14.70',NULL,'PO-1',NULL,'DE89370400440532013000','[{"description": "Lens", "quantity": "100", "amount": "12.35"}]','10.00');
CREATE TABLE ledger_state (
	id INTEGER NOT NULL,
	version INTEGER NOT NULL,
	writes INTEGER NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "ledger_state" VALUES(1,1,3);
CREATE TABLE orders (
	"key" VARCHAR NOT NULL,
	reference VARCHAR NOT NULL,
	supplier VARCHAR NOT NULL,
	currency VARCHAR NOT NULL,
	lines JSON NOT NULL,
	PRIMARY KEY ("key")
);
INSERT INTO "orders" VALUES('po1','PO-1','Öllerbach Optik GmbH','EUR','[{"description": "Lens", "quantity": "1000", "unit_price": "0.1235", "needs_receipt": true}, {"description": "Fitting", "quantity": "2.5", "unit_price": "80", "needs_receipt": false}]');
INSERT INTO "orders" VALUES('po10','PO-10','Öllerbach Optik GmbH','EUR','[{"description": "Lens", "quantity": "1000", "unit_price": "0.1235", "needs_receipt": true}, {"description": "Fitting", "quantity": "2.5", "unit_price": "80", "needs_receipt": false}]');
CREATE TABLE payments (
	"key" VARCHAR NOT NULL,
	day DATE NOT NULL,
	amount VARCHAR NOT NULL,
	currency VARCHAR NOT NULL,
	text VARCHAR NOT NULL,
	iban VARCHAR,
	shares JSON NOT NULL,
	PRIMARY KEY ("key")
);
INSERT INTO "payments" VALUES('a','2026-04-01','4.70','EUR','Öl ''x''',NULL,'[{"bill": "BILL-00001", "number": "007/A", "amount": "4.70"}]');
CREATE TABLE receipts (
	"key" VARCHAR NOT NULL,
	order_key VARCHAR NOT NULL,
	reference VARCHAR NOT NULL,
	"order" VARCHAR NOT NULL,
	description VARCHAR NOT NULL,
	quantity VARCHAR NOT NULL,
	PRIMARY KEY ("key")
);
INSERT INTO "receipts" VALUES('po1/gr1/lens','po1','GR-1','PO-1','Lens','600');
INSERT INTO "receipts" VALUES('po1/gr2/lens','po1','GR-2','PO-1','Lens','-50');
INSERT INTO "receipts" VALUES('po10/gr3/lens','po10','GR-3','PO-10','Lens','7');
CREATE TABLE suppliers (
	"key" VARCHAR NOT NULL,
	name VARCHAR NOT NULL,
	vat_id VARCHAR,
	ibans JSON NOT NULL,
	PRIMARY KEY ("key")
);
INSERT INTO "suppliers" VALUES('ollerbachoptik','Öllerbach Optik GmbH','DE136695976','["DE89370400440532013000"]');
INSERT INTO "suppliers" VALUES('fernhollowlabs','Fernhollow Labs Ltd',NULL,'[]');
CREATE INDEX ix_receipts_order_key ON receipts (order_key);
CREATE INDEX ix_bills_order_key ON bills (order_key);
CREATE INDEX ix_bills_supplier_key ON bills (supplier_key);
CREATE INDEX ix_bills_owed ON bills (owed);
CREATE INDEX ix_payments_day ON payments (day);
COMMIT;
