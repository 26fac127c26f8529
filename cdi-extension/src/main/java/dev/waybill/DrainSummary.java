package dev.waybill;

/**
 * What one pass did.
 *
 * @param delivered how many messages it took up and settled, whatever their outcome
 * @param retried how many of those will come back after a delay
 * @param deadLettered how many of those became dead letters
 * @param empty whether it ended because nothing was due; false after a spent budget, a stop or a broker fault
 */
public record DrainSummary(long delivered, long retried, long deadLettered, boolean empty) {}
