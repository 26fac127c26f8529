/** The harness: runs each case's contenders in turn, each in a JVM of its own, and reports medians and ratios. */
@NullMarked
package dev.waybill.bench;

import org.jspecify.annotations.NullMarked;
