"""What banks call the columns of a statement, best first. Add your bank's words here."""

from steps.ledger.currencies import CURRENCY_HEADINGS

COLUMNS = {
    "day": (
        "booking date, posting date, posted date, post date, completed date, date, "
        "transaction date, buchungstag, buchungsdatum, buchung, datum, date opération, "
        "date d'opération, date de l'opération, date comptable, boekdatum, transactiedatum, "
        "fecha, fecha operación, data contabile, data operazione, data, value date, valuta"
    ),
    "amount": (
        "amount, transaction amount, betrag, umsatz, montant, bedrag, importe, importo, value"
    ),
    "debit": (
        "debit, debit amount, debits, paid out, money out, withdrawal, withdrawals, soll, "
        "belastung, ausgang, af, debet, cargo, debe, addebiti, uscite"
    ),
    "credit": (
        "credit, credit amount, credits, paid in, money in, deposit, deposits, haben, "
        "gutschrift, eingang, bij, abono, haber, accrediti, entrate"
    ),
    "direction": (
        "debit/credit, credit/debit, d/c, c/d, dr/cr, cr/dr, credit debit indicator, "
        "debit or credit, soll/haben, s/h, soll/haben-kennzeichen, af bij, sens, direction, "
        "transaction type, type"
    ),
    "currency": CURRENCY_HEADINGS,
    "payee": (
        "payee, payee name, counterparty, counterparty name, beneficiary, beneficiary name, "
        "empfänger, zahlungsempfänger, zahlungsempfänger*in, begünstigter/zahlungspflichtiger, "
        "begünstigter/auftraggeber, auftraggeber/empfänger, name zahlungsbeteiligter, "
        "bénéficiaire, naam tegenpartij, naam/omschrijving, beneficiario, merchant, name"
    ),
    "description": (
        "description, transaction description, narrative, transaction details, details, "
        "particulars, verwendungszweck, buchungstext, libellé, libellé opération, omschrijving, "
        "concepto, descripción, descrizione, text"
    ),
    "reference": (
        "payment reference, remittance information, reference, memo, ref, kundenreferenz, "
        "referenz, référence, communication, mededelingen, referencia, causale"
    ),
    "iban": (
        "counterparty iban, beneficiary iban, payee iban, counterparty account, "
        "iban zahlungsbeteiligter, kontonummer/iban, tegenrekening, tegenrekening iban/bban"
    ),
    "balance": "balance, running balance, saldo, saldo nach buchung, kontostand, solde",
    "status": "status, state, info",
    "transaction": "transaction id, bank reference",
}

OUT = {"d", "dr", "db", "dbit", "debit", "debet", "s", "soll", "af", "out", "cargo"}
IN = {"c", "cr", "crdt", "credit", "h", "haben", "bij", "in", "abono"}

NOT_BOOKED = (
    r"(?<!\bs)(?<!\bde)pending|declined|rejected|refused|failed|reverted|cancell?ed|vorgemerkt"
    r"|abgelehnt|en attente|rejet[ée]|refusé|geweigerd|rechazad[ao]|rifiutat[ao]"
)
BALANCE = (
    r"(?:(?:opening|closing|starting|ending|previous|final|available|statement) )?balance"
    r"(?: (?:brought|carried) forward| [bc] f)?|(?:brought|carried) forward"
    r"|total (?:debits|credits)|(?:alter |neuer )?kontostand(?: am| vom)?"
    r"|(?:anfangs|end|schluss|begin|eind)?saldo(?: am| per| inicial| iniziale| finale?)?"
    r"|(?:ancien |nouveau )?solde(?: au| initial| final)?"
)
