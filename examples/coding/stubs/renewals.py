from datetime import timedelta


def renewal_dates(start, count, months=1):
    return [start + timedelta(days=30 * months * n) for n in range(count)]
