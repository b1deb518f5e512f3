"""Learners in words and equations, for the methods of a fit's report."""

from inducta.fitting.description import Description

_BRAUN = (
    "Braun, D. A., Waldert, S., Aertsen, A., Wolpert, D. M., & Mehring, C. (2010). Structure learning in a "
    "sensorimotor association task. PLoS ONE, 5(1), e8973."
)
_COLLINS = (
    "Collins, A. G. E., & Frank, M. J. (2012). How much of reinforcement learning is working memory, not "
    "reinforcement learning? A behavioral, computational, and neurogenetic analysis. European Journal of "
    "Neuroscience."
)
_DAW = (
    "Daw, N. D., Gershman, S. J., Seymour, B., Dayan, P., & Dolan, R. J. (2011). Model-based influences on "
    "humans' choices and striatal prediction errors. Neuron."
)
_FRANK = (
    "Frank, M. J., Moustafa, A. A., Haughey, H. M., Curran, T., & Hutchison, K. E. (2007). Genetic triple "
    "dissociation reveals multiple roles for dopamine in reinforcement learning. PNAS."
)
_GERSHMAN = "Gershman, S. J. (2018). Deconstructing the human algorithms for exploration. Cognition."
_GUITART = (
    "Guitart-Masip, M., Huys, Q. J. M., Fuentemilla, L., Dayan, P., Düzel, E., & Dolan, R. J. (2012). Go and "
    "no-go learning in reward and punishment: Interactions between affect and effect. NeuroImage."
)
_HAMPTON = (
    "Hampton, A. N., Bossaerts, P., & O'Doherty, J. P. (2006). The role of the ventromedial prefrontal "
    "cortex in abstract state-based inference during decision making in humans. Journal of Neuroscience."
)
_LI = (
    "Li, J., Schiller, D., Schoenbaum, G., Phelps, E. A., & Daw, N. D. (2011). Differential roles of human "
    "striatum and amygdala in associative learning. Nature Neuroscience."
)
_MATHYS = (
    "Mathys, C., Daunizeau, J., Friston, K. J., & Stephan, K. E. (2011). A Bayesian foundation for "
    "individual learning under uncertainty. Frontiers in Human Neuroscience."
)
_PIRAY = (
    "Piray, P., & Daw, N. D. (2020). A simple model for learning in volatile environments. PLoS "
    "Computational Biology."
)
_SUTTON = (
    "Sutton, R. S., & Barto, A. G. (2018). Reinforcement learning: An introduction (2nd ed.). MIT Press."
)

_VALUES = Description(
    "The learner kept a value V(s, a) for each stimulus s and response a, and chose by a softmax. Values "
    "started midway between the lowest and highest outcome, or at 1 / n for n responses where feedback said "
    "only right or wrong.",
    ["P(a | s) ∝ exp(beta · V(s, a))"],
)
Q_LEARNING = _VALUES + Description(
    "The chosen value moved towards the outcome r by the delta rule (Sutton & Barto, 2018).",
    ["V(s, a) ← V(s, a) + alpha · (r − V(s, a))"],
    [_SUTTON],
)
NETWORK = _VALUES + Description(
    "All of a stimulus's values moved towards a target t, which was 1 for the right response and 0 for the "
    "others (Braun et al., 2010). Where the right response was unknown, only the chosen value moved, towards "
    "the outcome.",
    ["V(s, a′) ← V(s, a′) + alpha · (t(a′) − V(s, a′)), for every a′"],
    [_BRAUN],
)
DUAL_RATE = _VALUES + Description(
    "The chosen value moved towards the outcome r at one rate if that was better than expected, and at "
    "another if it was worse (Frank et al., 2007).",
    ["δ = r − V(s, a)", "V(s, a) ← V(s, a) + δ · (alpha_pos if δ > 0, else alpha_neg)"],
    [_FRANK],
)
PEARCE_HALL = _VALUES + Description(
    "The chosen value moved towards the outcome r at a rate set by its associability A, which started at 1 "
    "and followed the size of recent errors (Li et al., 2011).",
    [
        "δ = r − V(s, a)",
        "V(s, a) ← V(s, a) + kappa · A(s, a) · δ",
        "A(s, a) ← A(s, a) + eta · (|δ| − A(s, a))",
    ],
    [_LI],
)
KALMAN = Description(
    "A Kalman filter tracked the mean m and variance v of each response's outcome r, with v starting at the "
    "parameter variance. Choice had a bonus for uncertainty and a noise that grew with it (Gershman, 2018).",
    [
        "P(a) ∝ exp[(beta + random / √Σ v(a′)) · m(a) + directed · √v(a)]",
        "k = v(a) / (v(a) + noise), m(a) ← m(a) + k · (r − m(a)), v(a) ← (1 − k) · v(a)",
        "v(a′) ← v(a′) + drift, for every a′",
    ],
    [_GERSHMAN],
)
VOLATILE_KALMAN = Description(
    "A volatile Kalman filter (Piray & Daw, 2020) tracked the mean m, variance w and volatility v of each "
    "response's outcome r. At first w equalled noise and v equalled volatility. With binary = 1, m was a "
    "log-odds, its logistic took its place in the choice and the error, and its step used √(w + v) for k.",
    [
        "P(a) ∝ exp(beta · m(a))",
        "k = (w + v) / (w + v + noise), Δ = k · (r − m), m ← m + Δ, w′ = (1 − k) · (w + v)",
        "v ← v + rate · (Δ² + w′ + w − 2 (1 − k) w − v), w ← w′",
    ],
    [_PIRAY],
)
HGF = Description(
    "A hierarchical Gaussian filter (Mathys et al., 2011) tracked the log-odds μ that each response wins, "
    "with variance σ, starting from 0 and 1. The outcome r was 1 or 0. With two levels μ₃ stayed at 0; with "
    "three, μ₃ and its variance σ₃ started from 0 and 1 and were updated too.",
    [
        "P(a) ∝ exp(beta · μ(a))",
        "v = exp(kappa · μ₃ + omega), p = 1 / (1 + exp(−μ)), σ̂ = σ + v",
        "σ ← 1 / (1 / σ̂ + p (1 − p)), Δ = σ · (r − p), μ ← μ + Δ",
        "with three levels: w = v / σ̂, δ = (σ + Δ²) / σ̂ − 1",
        "σ₃ ← 1 / [1 / (σ₃ + exp omega_3) + kappa² · w · (w + (2w − 1) δ) / 2], μ₃ ← μ₃ + σ₃ · kappa · w · δ "
        "/ 2",
    ],
    [_MATHYS],
)
HIDDEN_STATE = Description(
    "The learner held a belief b(a) that response a was the best of n, uniform at first. It updated this by "
    "Bayes' rule with the outcome r, and allowed that the best response may switch (Hampton et al., 2006).",
    [
        "P(a) ∝ exp(beta · b(a))",
        "b(a) ∝ b(a) · q^r · (1 − q)^(1 − r), where q = p_best if a was chosen, else p_other",
        "b(a) ← (1 − switch) · b(a) + switch · (1 − b(a)) / (n − 1)",
    ],
    [_HAMPTON],
)
GO_NO_GO = Description(
    "The learner kept a value V(s, a) for pressing and for withholding at each stimulus s, and had a bias "
    "towards pressing (after Guitart-Masip et al., 2012). The parameters alpha, beta and go each had one "
    "value for stimuli that could win (_win), and one for those that could lose (_lose); with shared = 1 "
    "only go differed.",
    ["P(a | s) ∝ exp(beta · V(s, a) + go · [a is a press])", "V(s, a) ← V(s, a) + alpha · (r − V(s, a))"],
    [_GUITART],
)
TWO_STEP = Description(
    "The learner mixed model-free values Q₁ and model-based values B of the first response a, and learned "
    "values Q₂ of the second response a₂ in each state s (after Daw et al., 2011). All started at 0. Each "
    "first response led to its usual state with probability common, and r was the outcome.",
    [
        "B(a) = common · max Q₂(usual state, ·) + (1 − common) · max Q₂(other state, ·)",
        "P(a) ∝ exp(beta_mb · B(a) + beta_mf · Q₁(a)), P(a₂ | s) ∝ exp(beta_2 · Q₂(s, a₂))",
        "δ = r − Q₂(s, a₂), Q₁(a) ← Q₁(a) + alpha · (Q₂(s, a₂) − Q₁(a) + trace · δ)",
        "Q₂(s, a₂) ← Q₂(s, a₂) + alpha · δ",
    ],
    [_DAW],
)

_TWO_MEMORIES = Description(
    "A fast, fading working memory W and a slow learner Q each held a value for stimulus s and each of n "
    "responses, starting at 1 / n. Their policies were mixed according to the set size N (after Collins & "
    "Frank, 2012).",
    [
        "p_V(a) = epsilon / n + (1 − epsilon) · softmax(25 · (V(s, a) + stick · [a was the last response]))",
        "P(a) = w · p_W(a) + (1 − w) · p_Q(a), w = rho · min(1, K / N)",
        "on every trial, all of W ← W + phi · (1 / n − W)",
        "if right: W(s, a) ← 1, Q(s, a) ← Q(s, a) + alpha · (1 − Q(s, a))",
        "if wrong: W(s, a) ← (1 − bias_wm) · W(s, a), Q(s, a) ← Q(s, a) + alpha · bias_wm · bias_ratio · "
        "(r₀ − Q(s, a))",
    ],
    [_COLLINS],
)
RLWM = _TWO_MEMORIES + Description("With r₀ = 0, an error weakened the response in Q.")
WM_HABIT = _TWO_MEMORIES + Description(
    "With r₀ = 1, even an error strengthened the response in Q, as a habit."
)

_IDEAL = Description(
    "An ideal observer kept the exact posterior over all mappings h from stimuli s to n responses a, and "
    "answered as a mapping drawn from it would (Braun et al., 2010).",
    [
        "P(h | trials) ∝ P(h) · [h agrees with all the block's feedback]",
        "P(a | s) = (1 − lapse) · P(h(s) = a | trials) + lapse / n",
    ],
    [_BRAUN],
)
FLAT_BAYES = _IDEAL + Description(
    "From one block to the next, it expected the mapping to be kept with probability stay."
)
HIERARCHICAL_BAYES = _IDEAL + Description(
    "Mappings belonged to structures S. From one block to the next, it expected the structure to be kept "
    "with probability stay, and the mapping to be drawn afresh within it.",
    ["P(h) = Σ P(S) · P(h | S), summed over the structures"],
)
FORGETFUL_BAYES = Description(
    "This was the hierarchical observer of Braun et al. (2010) with a fading memory. Each pair of stimulus s "
    "and response a had strong, fading evidence F and a lasting trace H, which gave an exact posterior over "
    "mappings h. A structure was kept between blocks with probability stay. While a stimulus came again at "
    "once, a response that had failed k trials ago had its probability multiplied by (1 − avoid)^(2^(1 − "
    "k)).",
    [
        "P(h | trials) ∝ P(h) · exp Σ (F(s, h(s)) + H(s, h(s))), summed over the stimuli",
        "P(a | s) = (1 − lapse) · P(h(s) = a | trials) + lapse / n, for n responses",
        "on every trial, all of F ← (1 − decay) · F",
        "if right: F(s, ·) ← accumulate · F(s, ·), F(s, a) ← F(s, a) + g(gain), H(s, a) ← H(s, a) + habit",
        "if wrong: F(s, a) ← F(s, a) − g(loss), where g(x) = 5x / (1.0001 − x)",
    ],
    [_BRAUN],
)
