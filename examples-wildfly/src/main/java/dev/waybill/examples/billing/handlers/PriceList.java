package dev.waybill.examples.billing.handlers;

/** What each product costs. */
interface PriceList {
    long centsFor(String sku);
}
