package dev.waybill.console.internal;

/** Someone who may look, and if an operator, change. */
record User(String name, boolean operator) {}
