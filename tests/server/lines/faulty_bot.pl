# A bot whose moves depend on all that it has been sent about their game, so that a lost line changes them.
# Its arguments are settings, such as `at_once=50`, and faults by game id, such as `7=hang`. A fault comes at
# the bot's second decision of the game.
use strict;
my %plan = map { split /=/, $_, 2 } @ARGV;
my (%memory, %decisions, @legal, @hand, $game, $phase, $catching_up, $last_answer);
my $newline = $plan{crlf} ? "\r\n" : "\n";
$| = 1;
print "\xef\xbb\xbf" if $plan{crlf};
exit 5 if $plan{lock} && !mkdir $plan{lock};
print "option events$newline";
print "option games_at_once $plan{at_once}$newline" if $plan{at_once};
print "ready 1 skull-king skull$newline";

sub nap { select undef, undef, undef, shift }

my %faults = (
    'segfault'    => sub { kill 'SEGV', $$; nap 600 },
    'exit'        => sub { print STDERR "giving up\n"; exit 7 },
    'hang'        => sub { nap 600 },
    'spin'        => sub { print STDERR "spinning $$\n"; 1 while 1 },
    'slow'        => sub { nap $plan{seconds} },
    'debug'       => sub { print "thinking hard\n" },
    'garbage'     => sub { print "\xff\x1b[31m\0\n" },
    'huge'        => sub { print 'x' x 65536 while 1 },
    'blank flood' => sub { print "\n" while 1 },
    'twice'       => sub { print "$last_answer\n\n" },
    'close'       => sub { close STDOUT; nap 600 },
    'noisy'       => sub { print STDERR 'x' x 1e6 for 1 .. 200 },
    'memory'      => sub { my $size = 300e6; my $hog = 'x' x $size; nap 600 },
    'unflushed'   => sub { $| = 0 },
    'no newline'  => sub { $newline = '' },
);
my %answers = (
    'fail'       => sub { "fail $_[0] out of ideas" },
    'empty'      => sub { "move $_[0]" },
    'nonsense'   => sub { "move $_[0] purple 99" },
    'bare'       => sub { $legal[0] },
    'other game' => sub { "move 9999:1 $legal[0]" },
    'done'       => sub { "done $_[0]" },
);

while (my $line = <STDIN>) {
    print STDERR $line if $plan{echo};
    chomp $line;
    my ($keyword, $rest) = split ' ', $line, 2;
    if ($keyword eq 'request') {
        ($game) = split ' ', $rest;
        ($catching_up, @legal) = (0);
        die "two games are open" if !$plan{at_once} && grep { $_ != $game } keys %memory;
    }
    $catching_up = 1 if $keyword eq 'catch_up';
    $phase = $rest if $keyword eq 'phase';
    @hand = split ' ', $rest if $keyword eq 'hand';
    push @legal, $rest if $keyword eq 'legal';
    $memory{$game} += unpack '%16C*', $line if $keyword =~ /^(seed|event)$/;
    my $fault = $plan{$game // ''} // '';
    if ($keyword eq 'go') {
        print STDERR "at $rest\n" if $plan{log};
        my $answer = "move $rest $legal[$memory{$game} % @legal]";
        exit 9 if $fault eq 'die catching up' && $catching_up;
        if ($fault eq 'renege' && $phase eq 'play') {
            my %allowed = map { $_ => 1 } @legal, 'tigress';
            $answer = "move $rest $_" for grep { !$allowed{$_} } @hand;
        }
        if (++$decisions{$game} == 2 && !$catching_up) {
            $faults{$fault}->() if $faults{$fault};
            $answer = $answers{$fault}->($rest) if $answers{$fault};
        }
        print $last_answer = $answer, $newline;
    } elsif ($keyword eq 'end') {
        exit 8 if $fault eq 'die at the end';
        delete $memory{$game};
        print STDERR "over in $$\n";
        print "done $rest$newline";
    }
}
if ($plan{farewell}) {
    nap 0.1;
    print STDERR 'y' x 200_000, "farewell\n";
}
